package dev.oriel.ipc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.DirectBuffer;

/** Writes a server's events down, naming each session by a letter in the order of their openings. */
class Events implements SessionHandler {
    private final List<String> seen = new ArrayList<>();
    private final List<Session> sessions = new ArrayList<>();
    private final Map<Long, Character> letters = new HashMap<>();

    @Override
    public void onOpen(Session session) {
        letters.put(session.id(), (char) ('a' + sessions.size()));
        sessions.add(session);
        note(session, "opens");
    }

    @Override
    public void onMessage(Session session, int type, DirectBuffer buffer, int index, int length) {
        note(session, Long.toString(Messages.read(type, buffer, index, length)));
    }

    @Override
    public void onClose(Session session, boolean died) {
        note(session, died ? "dies" : "closes");
    }

    private void note(Session session, String event) {
        seen.add(letters.get(session.id()) + " " + event + (session.isRedelivery() ? " again" : ""));
    }

    Session session(char letter) {
        return sessions.get(letter - 'a');
    }

    /** Polls until nothing is left, and returns the events since the last call. */
    List<String> drain(Server server) {
        while (server.poll(3) > 0) {
            // a low limit cuts batches at every kind of event
        }
        List<String> events = List.copyOf(seen);
        seen.clear();
        return events;
    }
}
