/** Message channels, and the journal of RMA traffic. Start at {@link dev.oriel.ipc}. */
module dev.oriel.ipc {
    requires transitive dev.oriel;
    requires transitive org.agrona;

    exports dev.oriel.ipc;
}
