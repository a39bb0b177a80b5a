package dev.oriel.internal.sys;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;

/** Which machine this is. Loading this class needs no native access, so it can refuse a platform in plain words. */
public final class Platform {
    private static final String OS = System.getProperty("os.name");
    private static final String ARCH = System.getProperty("os.arch");

    public static final boolean IS_AARCH64 = ARCH.equals("aarch64");

    private Platform() {}

    /** Throws unless Oriel can run here. Every entry point calls this before it touches native code. */
    public static void check() {
        check(OS, ARCH);
    }

    static void check(String os, String arch) {
        if (!os.equals("Linux") || !(arch.equals("amd64") || arch.equals("aarch64"))) {
            throw new RmaException(
                    ErrorClass.UNSUPPORTED_OPERATION,
                    "Oriel runs on Linux on x86-64 or AArch64, and this is " + os + " on " + arch);
        }
    }
}
