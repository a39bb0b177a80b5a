package dev.oriel.internal.sync;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lines up the threads of this process that wait for the same lock. Only the first competes with other processes; the
 * rest are parked, and cost nothing however many they are. Readers and writers need separate queues, because the
 * current readers may be waiting for another reader, which must not be stuck behind a writer.
 */
final class LockQueue {
    /** One thread's place. Places are used again, so that waiting allocates nothing once it is warm. */
    static final class Place {
        private long lock;
        private @Nullable Thread thread;
        private @Nullable Place previous;
        private @Nullable Place next;
        private volatile boolean first;

        boolean isFirst() {
            return first;
        }
    }

    private @Nullable Place head;
    private @Nullable Place tail;
    private @Nullable Place spare;
    private volatile int virtualThreads;

    synchronized Place join(long lock) {
        Place place = spare != null ? spare : new Place();
        spare = place.next;
        place.lock = lock;
        place.thread = Thread.currentThread();
        place.first = find(head, place.lock) == null;
        place.previous = tail;
        place.next = null;
        if (tail != null) {
            tail.next = place;
        } else {
            head = place;
        }
        tail = place;
        virtualThreads += Thread.currentThread().isVirtual() ? 1 : 0;
        return place;
    }

    /** Gives up the calling thread's place, and lets the next for its lock go first if it was. */
    void leave(Place place) {
        LockSupport.unpark(remove(place));
    }

    private synchronized @Nullable Thread remove(Place place) {
        Place successor = place.first ? find(place.next, place.lock) : null;
        if (place.previous != null) {
            place.previous.next = place.next;
        } else {
            head = place.next;
        }
        if (place.next != null) {
            place.next.previous = place.previous;
        } else {
            tail = place.previous;
        }
        place.thread = null;
        place.previous = null;
        place.next = spare;
        spare = place;
        virtualThreads -= Thread.currentThread().isVirtual() ? 1 : 0;
        if (successor == null) {
            return null;
        }
        successor.first = true;
        return successor.thread;
    }

    /** Called after an unlock. The lock's bell does not reach a virtual thread, which would find out by polling. */
    void wakeVirtualWaiter(long lock) {
        if (virtualThreads != 0) {
            LockSupport.unpark(firstIfVirtual(lock));
        }
    }

    private synchronized @Nullable Thread firstIfVirtual(long lock) {
        Place first = find(head, lock);
        return first != null && first.thread != null && first.thread.isVirtual() ? first.thread : null;
    }

    private static @Nullable Place find(@Nullable Place from, long lock) {
        Place place = from;
        while (place != null && place.lock != lock) {
            place = place.next;
        }
        return place;
    }
}
