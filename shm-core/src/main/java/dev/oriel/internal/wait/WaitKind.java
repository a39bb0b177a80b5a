package dev.oriel.internal.wait;

/** What a thread waits in. The ordinals are written to shared memory: add at the end. */
public enum WaitKind {
    JOIN("join"),
    COLLECTIVE("a collective call"),
    FENCE("fence"),
    START("start"),
    AWAIT("await"),
    SHARED_LOCK("a shared lock"),
    EXCLUSIVE_LOCK("an exclusive lock"),
    RECOVER("recover"),
    SIGNAL("a wait for a signal"),
    ATOMIC("an atomic update"),
    FREE("free"),
    SHRINK("shrink"),
    RESTORE("restore"),
    SEND("a send"),
    RECEIVE("a receive");

    private final String words;

    WaitKind(String words) {
        this.words = words;
    }

    /** Returns words that follow "waiting in". */
    public String words() {
        return words;
    }
}
