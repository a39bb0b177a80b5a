package dev.oriel.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.RmaException;
import dev.oriel.internal.config.Settings;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Made-up environments, written as "NAME=VALUE NAME=VALUE"; a later value replaces an earlier one. */
class ForeignLaunchersTest {
    private static final String SLURM = "SLURM_JOB_ID=812 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=11"
            + " SLURM_STEP_TASKS_PER_NODE=4(x2),3 SLURM_NODEID=0 SLURM_LOCALID=0 ";
    private static final String OPEN_MPI = "PMIX_NAMESPACE=556728321 OMPI_MCA_orte_precondition_transports=f0-1f"
            + " OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_LOCAL_SIZE=2 OMPI_COMM_WORLD_LOCAL_RANK=1 ";

    private static Placement in(String environment) {
        Map<String, String> variables = new HashMap<>();
        for (String variable : environment.split(" ")) {
            String[] parts = variable.split("=", 2);
            variables.put(parts[0], parts[1]);
        }
        return Placement.from(Settings.of(variables));
    }

    @ParameterizedTest
    @CsvSource({"0, 4", "1, 4", "2, 3"})
    void slurmGivesEachNodeItsShare(int node, int tasks) {
        String here = SLURM + "SLURM_NODEID=" + node;

        assertThat(in(here + " SLURM_LOCALID=2")).isEqualTo(new Placement(in(here).job(), 2, tasks, true));
    }

    @Test
    void aLaunchOnOneHostHasNoOthers() {
        assertThat(in(SLURM + "SLURM_STEP_TASKS_PER_NODE=11").hasOtherHosts()).isFalse();
        assertThat(in(OPEN_MPI).hasOtherHosts()).isFalse();
        assertThat(in(OPEN_MPI + "OMPI_COMM_WORLD_SIZE=3").hasOtherHosts()).isTrue();
        assertThat(in(OPEN_MPI + "OMPI_COMM_WORLD_SIZE=").hasOtherHosts()).isTrue();
    }

    @Test
    void everyLaunchAndHostHasAJobOfItsOwn() {
        assertThat(Stream.of(
                                SLURM,
                                SLURM + "SLURM_JOB_ID=813",
                                SLURM + "SLURM_JOB_ID=81 SLURM_STEP_ID=20",
                                SLURM + "SLURM_STEP_ID=1",
                                SLURM + "SLURM_NODEID=1",
                                SLURM + "SLURM_RESTART_COUNT=1",
                                OPEN_MPI,
                                OPEN_MPI + "OMPI_MCA_orte_precondition_transports=00-01",
                                OPEN_MPI + "PMIX_NAMESPACE=prterun-a/b-7@1",
                                OPEN_MPI + "PMIX_SERVER_URI2=another-daemon")
                        .map(environment -> in(environment).job()))
                .doesNotHaveDuplicates()
                .allMatch(job -> job.matches("(srun|mpirun)-[0-9a-f]{16}"));
    }

    @Test
    void theInnermostLauncherCounts() {
        assertThat(in(SLURM + OPEN_MPI)).isEqualTo(in(OPEN_MPI));
        assertThat(in(SLURM + OPEN_MPI + "ORIEL_JOB=own ORIEL_RANK=4 ORIEL_SIZE=5"))
                .isEqualTo(new Placement("own", 4, 5, false));
    }

    @Test
    void aBatchScriptOrAnInteractiveShellIsNoTask() {
        assertThat(in("SLURM_JOB_ID=812 SLURM_NTASKS=8 SLURM_TASKS_PER_NODE=8 SLURM_LOCALID=0")
                        .size())
                .isOne();
        assertThat(in(SLURM + "SLURM_STEP_ID=4294967290").size()).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "SLURM_LOCALID=4, SLURM_LOCALID",
        "SLURM_LOCALID=, SLURM_LOCALID",
        "SLURM_JOB_ID=, SLURM_JOB_ID",
        "SLURM_NODEID=3, SLURM_STEP_TASKS_PER_NODE",
        "SLURM_STEP_TASKS_PER_NODE=4(x, SLURM_STEP_TASKS_PER_NODE",
        "SLURM_STEP_NUM_TASKS=2, SLURM_STEP_NUM_TASKS",
        "OMPI_COMM_WORLD_LOCAL_RANK=0, PMIX_NAMESPACE",
        "MPI_LOCALRANKID=0, MPI_LOCALNRANKS",
        "MPI_LOCALRANKID=0 MPI_LOCALNRANKS=2, hydra_pmi_proxy"
    })
    void anEnvironmentThatMakesNoSenseIsRefusedByName(String change, String culprit) {
        assertThatThrownBy(() -> in(SLURM + change))
                .isInstanceOf(RmaException.class)
                .hasMessageContaining(culprit);
    }

    @Test
    void aCommandInTheShellOfSrunIsAJobOfOne() {
        assertThat(in(SLURM + "SLURM_PTY_WIN_ROW=24").job()).startsWith("alone-");
    }

    @ParameterizedTest
    @CsvSource({"PMI_SIZE", "PALS_LOCAL_SIZE", "FLUX_JOB_SIZE"})
    void anUnknownLauncherOfSeveralProcessesIsRefused(String variable) {
        assertThat(in(variable + "=1").size()).isOne();
        assertThatThrownBy(() -> in(variable + "=4")).hasMessageContainingAll(variable + " is 4", "ORIEL_JOB");
    }
}
