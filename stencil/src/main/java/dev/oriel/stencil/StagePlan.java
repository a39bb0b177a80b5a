package dev.oriel.stencil;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Cuts a formula into stages, each of which becomes one vector loop. C2 keeps vectors in registers only while it can
 * inline every call of the Vector API, and it inlines only so much into one method. Past that it boxes them, and the
 * loop is ten times slower. A value that a later stage needs goes through a temporary row.
 */
final class StagePlan {
    static final int NO_SLOT = -1;

    /** What a stage may cost, counted in arithmetic operations. */
    private static final int BUDGET = 80;

    private static final int ACCESS_COST = 3;
    private static final int CHOICE_COST = 3;

    private final Formula formula;
    private final boolean inPlace;

    /** The nodes of each stage, by their place in the formula. The leaves that it fetches itself are not listed. */
    final List<List<Integer>> stages = new ArrayList<>();
    /** The temporary row of each node that has one: a value for a later stage, a coordinate, or a total's terms. */
    final int[] slotOf;

    final int slots;

    StagePlan(Formula formula, boolean inPlace) {
        this.formula = formula;
        this.inPlace = inPlace;
        List<Integer> stage = new ArrayList<>();
        for (int place = 0; place < formula.nodes.size(); place++) {
            if (!isFetchedAnew(place)) {
                stage.add(place);
                if (stage.size() > 1 && cost(stage) > BUDGET) {
                    stages.add(List.copyOf(stage.subList(0, stage.size() - 1)));
                    stage = new ArrayList<>(List.of(place));
                }
            }
        }
        stages.add(stage);
        slotOf = new int[formula.nodes.size()];
        slots = assignSlots();
    }

    /** Returns whether each stage gets the node's value from its source. A cell that is overwritten has to be saved. */
    private boolean isFetchedAnew(int place) {
        Formula.Node node = formula.nodes.get(place);
        return node.operands().isEmpty() && !(inPlace && node.loadsOwnCell());
    }

    private boolean outlasts(int place, List<Integer> stage) {
        return formula.lastUse[place] > stage.getLast();
    }

    private int cost(List<Integer> stage) {
        int cost = 0;
        Set<Integer> fetched = new HashSet<>(stage);
        for (int place : stage) {
            Formula.Node node = formula.nodes.get(place);
            boolean accesses = node.accessesField() || node.operation().isTotal();
            cost += accesses ? ACCESS_COST : node.operands().size() > 3 ? CHOICE_COST : 1;
            cost += outlasts(place, stage) ? ACCESS_COST : 0;
            for (int operand : node.operands()) {
                Operation source = formula.nodes.get(operand).operation();
                if (fetched.add(operand)) {
                    cost += source == Operation.CONSTANT || source == Operation.PARAMETER ? 1 : ACCESS_COST;
                }
            }
        }
        return cost;
    }

    private int assignSlots() {
        Arrays.fill(slotOf, NO_SLOT);
        Slots rows = new Slots();
        for (int place = 0; place < slotOf.length; place++) {
            Operation operation = formula.nodes.get(place).operation();
            if (operation == Operation.COORDINATE || operation.isTotal()) {
                slotOf[place] = rows.take();
            }
        }
        List<Integer> live = new ArrayList<>();
        for (List<Integer> stage : stages) {
            for (int place : stage) {
                if (outlasts(place, stage)) {
                    slotOf[place] = rows.take();
                    live.add(place);
                }
            }
            for (int place : live) {
                if (!outlasts(place, stage)) {
                    rows.free(slotOf[place]);
                }
            }
            live.removeIf(place -> !outlasts(place, stage));
        }
        return rows.count();
    }
}
