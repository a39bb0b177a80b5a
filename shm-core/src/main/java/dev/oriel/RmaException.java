package dev.oriel;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** A call was refused or could not finish. A refused call has changed neither memory nor epoch state. */
public class RmaException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    /** The kind of error. */
    private final ErrorClass errorClass;

    /** Creates an exception of the given kind. */
    public RmaException(ErrorClass errorClass, String message) {
        this(errorClass, message, null);
    }

    /** Creates an exception of the given kind, with its cause. */
    public RmaException(ErrorClass errorClass, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.errorClass = errorClass;
    }

    /** Returns the kind of error. */
    public final ErrorClass errorClass() {
        return errorClass;
    }
}
