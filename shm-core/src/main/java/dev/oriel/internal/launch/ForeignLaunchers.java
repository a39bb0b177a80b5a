package dev.oriel.internal.launch;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.config.Settings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds a process's place in a launch by Open MPI, MPICH or Slurm. The job's name is a digest of facts that the ranks
 * of one launch on one host have in common, and that no other ranks have.
 */
final class ForeignLaunchers {
    private static final String SLURM_TASKS = "SLURM_STEP_TASKS_PER_NODE";
    private static final String HYDRA_PROXY = "hydra_pmi_proxy";

    /** Slurm numbers the steps that {@code srun} did not start, such as the shell of {@code salloc}, from here. */
    private static final long SLURM_FIRST_SPECIAL_STEP = 0xFFFF_FFF0L;

    // Fields of /proc/PID/stat, counted from the one after the name.
    private static final int PARENT_FIELD = 1;
    private static final int START_TIME_FIELD = 19;

    private final Settings settings;

    ForeignLaunchers(Settings settings) {
        this.settings = settings;
    }

    /** Slurm comes last: inside an allocation the others start their daemons with it, and ranks inherit its values. */
    @Nullable
    Placement placement() {
        if (isSet("OMPI_COMM_WORLD_LOCAL_RANK")) {
            return underOpenMpi();
        }
        if (isSet("MPI_LOCALRANKID")) {
            return underHydra();
        }
        if (isSet(SLURM_TASKS) && isSlurmTask()) {
            return underSlurm();
        }
        refuseUnknownLauncher();
        return null;
    }

    /** As a job of one, each of its processes would silently do all the work. */
    private void refuseUnknownLauncher() {
        for (String name : List.of("PMI_SIZE", "PALS_LOCAL_SIZE", "FLUX_JOB_SIZE")) {
            int size = settings.integer(name, 0, Integer.MAX_VALUE).orElse(1);
            if (size > 1) {
                throw new RmaException(
                        ErrorClass.ARG,
                        name + " is " + size
                                + ", so a launcher that Oriel does not know has started several processes. "
                                + "Set ORIEL_JOB, ORIEL_RANK and ORIEL_SIZE for the ranks of each host, or "
                                + "start oriel run once on each");
            }
        }
    }

    /** Before version 5 the namespace has 16 bits of identity, so the random key and the daemon's address join it. */
    private Placement underOpenMpi() {
        String launch = values("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports");
        if (launch.isBlank()) {
            throw missing("PMIX_NAMESPACE");
        }
        String daemon = values("OMPI_MCA_orte_local_daemon_uri", "PMIX_SERVER_URI2", "PMIX_SERVER_TMPDIR");
        return place(
                "mpirun",
                launch + daemon,
                "OMPI_COMM_WORLD_LOCAL_RANK",
                number("OMPI_COMM_WORLD_LOCAL_SIZE", 1, Integer.MAX_VALUE),
                "OMPI_COMM_WORLD_SIZE");
    }

    /** Hydra has no variable that names the launch, but it starts the ranks of each host from one proxy. */
    private Placement underHydra() {
        int size = number("MPI_LOCALNRANKS", 1, Integer.MAX_VALUE);
        return place("mpiexec", hydraProxy(), "MPI_LOCALRANKID", size, "PMI_SIZE");
    }

    /** A process id alone may be in use in another container, or be given out again. */
    private static String hydraProxy() {
        try {
            String pid = "self";
            while (!pid.equals("0")) {
                String stat = Files.readString(Path.of("/proc", pid, "stat"), StandardCharsets.ISO_8859_1);
                int nameEnd = stat.lastIndexOf(')');
                String[] fields = stat.substring(nameEnd + 2).split(" ", -1);
                if (stat.substring(stat.indexOf('(') + 1, nameEnd).equals(HYDRA_PROXY)) {
                    Path namespace = Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
                    return pid + " " + fields[START_TIME_FIELD] + " " + namespace;
                }
                pid = fields[PARENT_FIELD];
            }
            throw noProxy(null);
        } catch (IOException e) {
            throw noProxy(e);
        }
    }

    private static RmaException noProxy(@Nullable IOException cause) {
        return new RmaException(
                ErrorClass.ARG,
                "MPI_LOCALRANKID is set, but no " + HYDRA_PROXY + " is among this process's ancestors, so its launch"
                        + " cannot be told from others. Set ORIEL_JOB, ORIEL_RANK and ORIEL_SIZE",
                cause);
    }

    private boolean isSlurmTask() {
        if (isSet("SLURM_PTY_WIN_ROW") && !parentName().equals("slurmstepd")) {
            return false; // the task is the shell of srun --pty, and this is a command that was typed there
        }
        try {
            long step = Long.parseLong(text("SLURM_STEP_ID").strip());
            return step >= 0 && step < SLURM_FIRST_SPECIAL_STEP;
        } catch (NumberFormatException _) {
            return false;
        }
    }

    private static String parentName() {
        try {
            long parent =
                    ProcessHandle.current().parent().map(ProcessHandle::pid).orElse(0L);
            return Files.readString(Path.of("/proc/" + parent + "/comm"), StandardCharsets.ISO_8859_1)
                    .strip();
        } catch (IOException _) {
            return "";
        }
    }

    private Placement underSlurm() {
        if (!isSet("SLURM_JOB_ID")) {
            throw missing("SLURM_JOB_ID");
        }
        String step =
                values("SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_RESTART_COUNT", "SLURM_STEP_ID", "SLURM_NODEID");
        int size = slurmTasksOn(number("SLURM_NODEID", 0, Integer.MAX_VALUE));
        return place("srun", step, "SLURM_LOCALID", size, "SLURM_STEP_NUM_TASKS");
    }

    /** In Slurm's list, {@code 4(x2),3} is four tasks on each of two nodes and three on the next. */
    private int slurmTasksOn(int node) {
        Pattern run = Pattern.compile("([1-9]\\d{0,8})(?:\\(x(\\d{1,9})\\))?");
        long nodes = 0;
        for (String part : text(SLURM_TASKS).split(",", -1)) {
            Matcher tasks = run.matcher(part.strip());
            if (!tasks.matches()) {
                break;
            }
            nodes += tasks.group(2) == null ? 1 : Integer.parseInt(tasks.group(2));
            if (node < nodes) {
                return Integer.parseInt(tasks.group(1));
            }
        }
        throw settings.refusal(SLURM_TASKS, "a list such as 4(x2),3 that reaches node " + node);
    }

    /** A launch that does not give its whole size, as with Hydra's {@code -pmi-port}, may have other hosts. */
    private Placement place(String launcher, String identity, String rankVariable, int size, String worldVariable) {
        UUID digest = UUID.nameUUIDFromBytes(identity.getBytes(StandardCharsets.UTF_8));
        return new Placement(
                launcher + "-" + Long.toHexString(digest.getLeastSignificantBits()),
                number(rankVariable, 0, size - 1),
                size,
                settings.integer(worldVariable, size, Integer.MAX_VALUE).orElse(Integer.MAX_VALUE) > size);
    }

    private int number(String name, int min, int max) {
        OptionalInt value = settings.integer(name, min, max);
        if (value.isEmpty()) {
            throw missing(name);
        }
        return value.getAsInt();
    }

    private String values(String... names) {
        StringBuilder values = new StringBuilder();
        for (String name : names) {
            values.append(text(name)).append('\n');
        }
        return values.toString();
    }

    private String text(String name) {
        return settings.text(name).orElse("");
    }

    private boolean isSet(String name) {
        return settings.text(name).isPresent();
    }

    private static RmaException missing(String name) {
        return new RmaException(ErrorClass.ARG, name + " is not set, though the launcher's other variables are");
    }
}
