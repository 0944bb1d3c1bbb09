#include "coordinator/shell/supervisor.h"

#include "common/clock.h"
#include "coordinator/shell/launcher.h"
#include "coordinator/shell/supervision.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum {
    NS_PER_MS = 1000000,
    PATIENCE_MS =
        3000 /* with a launcher that outlives rank 0: before SIGTERM, and before SIGKILL */
};

typedef struct Supervisor {
    pid_t launcher, coordinator;       /* 0 unless it is running */
    int signals, listener, connection; /* -1 unless it is open */
    bool has_met_coordinator, has_end;
    bool lends_terminal;    /* to rank 0, for its prompt */
    bool is_told_to_stop;   /* by a signal to this process */
    bool has_lost_launcher; /* while the coordinator was at work */
    struct termios terminal_modes;
    JobEnd end;
    uint64_t deadline_ns; /* 0 if there is none */
    int deadline_signal;
} Supervisor;

static void close_descriptor(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* In the child. Unless it relays a terminal, rank 0 gets standard input directly, so the launcher
 * must not read it too. */
static _Noreturn void become_launcher(const NameList *command, sigset_t signal_mask,
                                      bool relays_input)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    /* Ctrl-C reaches the launcher too, but is to cancel only the statement. */
    sigaddset(&signal_mask, SIGINT);
    sigprocmask(SIG_SETMASK, &signal_mask, NULL);
    if (!relays_input)
        (void)dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    (void)execvp(command->items[0], (char *const *)command->items);
    (void)fprintf(stderr, "pxq: could not start %s: %s\n", command->items[0], strerror(errno));
    _Exit(SHELL_FAILURE);
}

static Status start_launcher(Supervisor *supervisor, const NameList *command, Error *err)
{
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGUSR1};
    sigset_t watched;
    sigset_t previous;
    sigemptyset(&watched);
    for (size_t index = 0; index < COUNT_OF(numbers); index++)
        sigaddset(&watched, numbers[index]);
    (void)signal(SIGCHLD, SIG_DFL); /* were it ignored, it would never be sent */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN) /* as under nohup */
        sigdelset(&watched, SIGHUP);
    sigprocmask(SIG_BLOCK, &watched, &previous);
    supervisor->signals = signalfd(-1, &watched, SFD_CLOEXEC);
    if (supervisor->signals < 0)
        return error_system(err, "could not prepare for signals");
    supervisor->launcher = fork();
    if (supervisor->launcher == 0)
        become_launcher(command, previous, isatty(STDIN_FILENO) && !supervisor->lends_terminal);
    return supervisor->launcher > 0 ? STATUS_OK
                                    : error_system(err, "could not start %s", command->items[0]);
}

static void set_deadline(Supervisor *supervisor, int signal_number)
{
    supervisor->deadline_ns = clock_now_ns() + (uint64_t)PATIENCE_MS * NS_PER_MS;
    supervisor->deadline_signal = signal_number;
}

static void end_launcher(Supervisor *supervisor, int signal_number)
{
    if (supervisor->launcher > 0)
        kill(supervisor->launcher, signal_number);
    set_deadline(supervisor, SIGKILL);
}

static void reap_launcher(Supervisor *supervisor)
{
    if (supervisor->launcher == 0 || waitpid(supervisor->launcher, NULL, WNOHANG) <= 0)
        return;
    supervisor->launcher = 0;
    supervisor->has_lost_launcher = supervisor->coordinator > 0 && !supervisor->has_end;
    if (supervisor->has_lost_launcher)
        kill(supervisor->coordinator, SIGTERM);
}

static void take_signal(Supervisor *supervisor)
{
    struct signalfd_siginfo received;
    if (read(supervisor->signals, &received, sizeof received) != sizeof received)
        return;
    if (received.ssi_signo == SIGCHLD) {
        reap_launcher(supervisor);
        return;
    }
    supervisor->is_told_to_stop = true;
    if (supervisor->coordinator > 0)
        kill(supervisor->coordinator, (int)received.ssi_signo);
    else if (!supervisor->has_met_coordinator)
        end_launcher(supervisor, SIGTERM);
}

static void meet_coordinator(Supervisor *supervisor)
{
    supervisor->connection = supervision_accept(supervisor->listener, supervisor->lends_terminal,
                                                &supervisor->coordinator);
    if (supervisor->connection < 0)
        return;
    supervisor->has_met_coordinator = true;
    close_descriptor(&supervisor->listener);
}

/* With its modes, which a coordinator that dies at the prompt leaves as its editor had them. */
static void take_terminal_back(const Supervisor *supervisor)
{
    (void)signal(SIGTTOU, SIG_IGN);
    (void)tcsetpgrp(STDIN_FILENO, getpgrp());
    (void)tcsetattr(STDIN_FILENO, TCSANOW, &supervisor->terminal_modes);
}

static void hear_coordinator(Supervisor *supervisor)
{
    if (supervision_read_end(supervisor->connection, &supervisor->end)) {
        supervisor->has_end = true;
        return;
    }
    supervisor->coordinator = 0;
    if (supervisor->lends_terminal)
        take_terminal_back(supervisor);
    close_descriptor(&supervisor->connection);
    set_deadline(supervisor, SIGTERM);
}

static int time_left_ms(const Supervisor *supervisor)
{
    const uint64_t now_ns = clock_now_ns();
    if (supervisor->deadline_ns == 0)
        return -1;
    return now_ns < supervisor->deadline_ns ? (int)((supervisor->deadline_ns - now_ns) / NS_PER_MS)
                                            : 0;
}

static void follow_job(Supervisor *supervisor)
{
    while (supervisor->launcher > 0 || supervisor->coordinator > 0) {
        struct pollfd watched[] = {{.fd = supervisor->listener, .events = POLLIN},
                                   {.fd = supervisor->connection, .events = POLLIN},
                                   {.fd = supervisor->signals, .events = POLLIN}};
        if (poll(watched, COUNT_OF(watched), time_left_ms(supervisor)) == 0)
            end_launcher(supervisor, supervisor->deadline_signal);
        else if (watched[0].revents != 0)
            meet_coordinator(supervisor);
        else if (watched[1].revents != 0)
            hear_coordinator(supervisor);
        else if (watched[2].revents != 0)
            take_signal(supervisor);
    }
}

static Status supervise(Supervisor *supervisor, const NameList *command, Error *err)
{
    TRY(supervision_listen(&supervisor->listener, err));
    TRY(start_launcher(supervisor, command, err));
    follow_job(supervisor);
    /* A server stops cleanly on SIGTERM, but if nobody asked for that the job has failed. */
    if ((supervisor->end.is_forced || supervisor->has_lost_launcher) &&
        !supervisor->is_told_to_stop)
        return error_set(err, SQLSTATE_CONNECTION_FAILURE, "%s has ended the job",
                         command->items[0]);
    if (supervisor->has_end)
        return STATUS_OK;
    if (supervisor->has_met_coordinator) {
        error_fill(err, 0, SQLSTATE_CONNECTION_FAILURE, "the coordinator has died");
        return error_hint(err, "Every acknowledged commit is safe. Start the job again.");
    }
    return error_set(err, SQLSTATE_CONNECTION_FAILURE,
                     "%s ended before a coordinator had started on this host", command->items[0]);
}

/* What `launch` will run is not known. The others of a pipeline may need the terminal themselves.
 */
static bool will_prompt(const ShellOptions *options)
{
    return options->worker_count > 0 && options->command == COMMAND_SCRIPT &&
           options->sources.count == 0 && isatty(STDOUT_FILENO);
}

Status supervisor_run(Arena *arena, const ShellOptions *options, ExitStatus *out, Error *err)
{
    NameList command = {0};
    TRY(launcher_command(arena, options, &command, err));
    Supervisor supervisor = {.signals = -1, .listener = -1, .connection = -1};
    supervisor.lends_terminal = will_prompt(options) && tcgetpgrp(STDIN_FILENO) == getpgrp() &&
                                tcgetattr(STDIN_FILENO, &supervisor.terminal_modes) == 0;
    const Status status = supervise(&supervisor, &command, err);
    close_descriptor(&supervisor.signals);
    close_descriptor(&supervisor.listener);
    *out = supervisor.end.status;
    return status;
}
