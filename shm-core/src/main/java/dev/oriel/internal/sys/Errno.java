package dev.oriel.internal.sys;

/** Linux's error numbers, as {@link Linux#call} returns them: negated. */
public final class Errno {
    public static final int EPERM = -1;
    public static final int ENOENT = -2;
    public static final int EINTR = -4;
    public static final int EAGAIN = -11;
    public static final int ENOMEM = -12;
    public static final int EACCES = -13;
    public static final int EEXIST = -17;
    public static final int ENOTDIR = -20;
    public static final int EINVAL = -22;
    public static final int ENFILE = -23;
    public static final int EMFILE = -24;
    public static final int EFBIG = -27;
    public static final int ENOSPC = -28;
    public static final int EROFS = -30;
    public static final int ENOSYS = -38;
    public static final int ELOOP = -40;
    public static final int EOPNOTSUPP = -95;
    public static final int EDQUOT = -122;

    private Errno() {}

    /** Returns whether the error means that some resource has run out. */
    public static boolean isExhaustion(long error) {
        return switch ((int) error) {
            case ENOMEM, ENFILE, EMFILE, EFBIG, ENOSPC, EDQUOT -> true;
            default -> false;
        };
    }

    public static String describe(long error) {
        return switch ((int) error) {
            case EPERM -> "operation not permitted";
            case ENOENT -> "no such file or directory";
            case ENOMEM -> "out of memory, address space or mappings (vm.max_map_count)";
            case EACCES -> "permission denied";
            case EEXIST -> "it exists already";
            case ENOTDIR -> "not a directory";
            case EINVAL -> "invalid argument";
            case ENFILE, EMFILE -> "too many open files (ulimit -n)";
            case EFBIG -> "file too large (ulimit -f)";
            case ENOSPC -> "no space left";
            case EROFS -> "read-only file system";
            case ENOSYS -> "the kernel lacks the system call";
            case ELOOP -> "it is a symbolic link";
            case EOPNOTSUPP -> "the file system does not support it";
            case EDQUOT -> "disk quota exceeded";
            default -> "errno " + -error;
        };
    }
}
