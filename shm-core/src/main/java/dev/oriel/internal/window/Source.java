package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Descriptor;
import java.nio.file.Path;

/**
 * Where in the job's files some memory lies, so that other ranks can map it.
 *
 * @param windowId the window that the file holds, or 0 for a heap
 */
record Source(String fileName, long windowId, long offset) {
    /** Opens the file, which lies beside that one. By now its name may stand for another window, or for none. */
    SharedFile openBeside(Path sibling) {
        Path path = sibling.resolveSibling(fileName);
        if (windowId == 0) {
            return SharedFile.open(path);
        }
        SharedFile file = SharedFile.openIfPresent(path, Descriptor.Mode.WRITE);
        if (file != null && file.read(WindowLayout.ID_OFFSET, Long.BYTES).getLong(0) == windowId) {
            return file;
        }
        try (file) {
            throw new RmaException(ErrorClass.BUFFER, "Cannot expose the memory of a window that has been removed");
        }
    }
}
