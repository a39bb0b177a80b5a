package dev.oriel.stencil;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A stencil's expressions as a list of nodes, each after its operands and none twice. Loads of the cell itself come
 * first, so that no store precedes a load of what it overwrites.
 */
final class Formula {
    static final int MAX_DIMENSIONS = 3;
    static final int MAX_NODES = 4096;

    /**
     * One step.
     *
     * @param operands their places in the list
     * @param index the number of a field, a parameter, a dimension or a total
     * @param offsets of a load or a store, in three dimensions: those that the fields lack come first
     */
    record Node(Operation operation, List<Integer> operands, int index, double constant, List<Integer> offsets) {
        boolean accessesField() {
            return operation == Operation.LOAD || operation == Operation.STORE;
        }

        boolean loadsOwnCell() {
            return operation == Operation.LOAD && offsets.equals(OWN_CELL);
        }
    }

    private static final List<Integer> OWN_CELL = List.of(0, 0, 0);

    final List<Node> nodes;
    final int fieldCount;
    final Parameter[] parameters;
    final Total[] totals;
    /** For each node, the last that uses it. */
    final int[] lastUse;

    final boolean[] isSet;
    final boolean[] isRead;
    final boolean[] isReadElsewhere;
    /** How far any load reaches below and above the cell, in each of three dimensions. */
    final long[] reachBelow = new long[MAX_DIMENSIONS];

    final long[] reachAbove = new long[MAX_DIMENSIONS];

    /** How many offsets the loads have, or 0 if there is no load. */
    private int dimensions;

    private int coordinatesNeeded;

    Formula(Stencil.Builder owner, int fieldCount, List<Expr> results, List<Parameter> parameters, List<Total> totals) {
        if (fieldCount == 0 || results.isEmpty()) {
            throw new RmaException(ErrorClass.ARG, "A stencil needs a field, and something to set, sum or maximise");
        }
        this.fieldCount = fieldCount;
        this.parameters = parameters.toArray(Parameter[]::new);
        this.totals = totals.toArray(Total[]::new);
        nodes = number(ownCellsFirst(inOrder(results)), owner);
        lastUse = new int[nodes.size()];
        isSet = new boolean[fieldCount];
        isRead = new boolean[fieldCount];
        isReadElsewhere = new boolean[fieldCount];
        for (int i = 0; i < nodes.size(); i++) {
            survey(i, nodes.get(i));
        }
        if (dimensions != 0 && coordinatesNeeded > dimensions) {
            throw new RmaException(
                    ErrorClass.ARG,
                    "The formula uses coordinate " + (coordinatesNeeded - 1) + ", but reads fields with " + dimensions
                            + " offsets");
        }
        for (int field = 0; field < fieldCount; field++) {
            if (isSet[field] && isReadElsewhere[field]) {
                throw new RmaException(
                        ErrorClass.ARG,
                        "Field " + field
                                + " is set, and also read at another cell than its own. Write to a second field");
            }
        }
    }

    /** Lists the expressions after their operands, without recursion: a long sum is as deep as it is long. */
    @SuppressWarnings("IdentityHashMapUsage")
    private static List<Expr> inOrder(List<Expr> results) {
        List<Expr> order = new ArrayList<>();
        Map<Expr, Boolean> finished = new IdentityHashMap<>();
        Deque<Expr> stack = new ArrayDeque<>(results);
        while (!stack.isEmpty()) {
            Expr top = stack.getFirst();
            Boolean state = finished.get(top);
            if (state == null) {
                finished.put(top, false);
                top.operands.reversed().forEach(stack::addFirst);
            } else {
                stack.removeFirst();
                if (!state) {
                    finished.put(top, true);
                    order.add(top);
                }
            }
        }
        return order;
    }

    private static List<Expr> ownCellsFirst(List<Expr> order) {
        order.sort(Comparator.comparing(expr ->
                expr.operation != Operation.LOAD || expr.offsets.stream().anyMatch(offset -> offset != 0)));
        return order;
    }

    @SuppressWarnings("IdentityHashMapUsage")
    private List<Node> number(List<Expr> order, Stencil.Builder owner) {
        Map<Expr, Integer> places = new IdentityHashMap<>();
        Map<Node, Integer> distinct = new LinkedHashMap<>();
        for (Expr expr : order) {
            if (expr.owner != null && expr.owner != owner) {
                throw new RmaException(ErrorClass.ARG, "The formula uses a field or a parameter of another builder");
            }
            List<Integer> operands = expr.operands.stream().map(places::get).toList();
            Node node = new Node(expr.operation, operands, expr.index, expr.constant, offsetsOf(expr));
            places.put(expr, distinct.computeIfAbsent(node, _ -> distinct.size()));
        }
        if (distinct.size() > MAX_NODES) {
            throw new RmaException(
                    ErrorClass.SIZE,
                    "The formula has " + distinct.size()
                            + " distinct operations, operands and results, and the limit is " + MAX_NODES
                            + ". Split it into several stencils");
        }
        return List.copyOf(distinct.keySet());
    }

    private List<Integer> offsetsOf(Expr expr) {
        if (expr.operation != Operation.LOAD) {
            return OWN_CELL;
        } else if (dimensions != 0 && dimensions != expr.offsets.size()) {
            throw new RmaException(
                    ErrorClass.ARG,
                    "The formula reads fields with " + dimensions + " offsets, and also with " + expr.offsets.size());
        }
        dimensions = expr.offsets.size();
        List<Integer> offsets = new ArrayList<>(OWN_CELL.subList(dimensions, MAX_DIMENSIONS));
        offsets.addAll(expr.offsets);
        return offsets;
    }

    private void survey(int place, Node node) {
        node.operands().forEach(operand -> lastUse[operand] = place);
        if (node.operation() == Operation.STORE) {
            isSet[node.index()] = true;
        } else if (node.operation() == Operation.COORDINATE) {
            coordinatesNeeded = Math.max(coordinatesNeeded, node.index() + 1);
        } else if (node.operation() == Operation.LOAD) {
            isRead[node.index()] = true;
            isReadElsewhere[node.index()] |= !node.loadsOwnCell();
            for (int d = 0; d < MAX_DIMENSIONS; d++) {
                reachBelow[d] = Math.max(reachBelow[d], -(long) node.offsets().get(d));
                reachAbove[d] = Math.max(reachAbove[d], node.offsets().get(d));
            }
        }
    }

    /** Returns whether the formula can be applied to fields of that many dimensions. */
    boolean fits(int fieldDimensions) {
        return (dimensions == 0 || dimensions == fieldDimensions)
                && fieldDimensions >= coordinatesNeeded
                && fieldDimensions <= MAX_DIMENSIONS;
    }

    /** Says how many dimensions it needs. */
    String describeDimensions() {
        return dimensions > 0 || coordinatesNeeded == MAX_DIMENSIONS
                ? Integer.toString(Math.max(dimensions, coordinatesNeeded))
                : Math.max(coordinatesNeeded, 1) + " to " + MAX_DIMENSIONS;
    }
}
