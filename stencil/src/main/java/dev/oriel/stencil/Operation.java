package dev.oriel.stencil;

/** What a node of a formula does. */
enum Operation {
    CONSTANT,
    PARAMETER,
    COORDINATE,
    LOAD,

    ADD,
    SUB,
    MUL,
    DIV,
    MIN,
    MAX,
    ABS,
    SQRT,
    FMA,

    /** Like the next two, compares its first two operands and gives the third if that holds, or else the fourth. */
    CHOOSE_EQ,
    CHOOSE_LT,
    CHOOSE_LE,

    /** Like the next two, uses its operand and gives no value. */
    STORE,
    SUM,
    MAXIMUM;

    boolean isTotal() {
        return this == SUM || this == MAXIMUM;
    }

    boolean givesValue() {
        return this != STORE && !isTotal();
    }
}
