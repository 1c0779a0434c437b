/* Runs a batch script with the hooks of the Slurm plugin, in the processes in which slurmstepd
 * calls them. With "contain", as under SlurmdParameters=contain_spank, user_init and task_exit run
 * in a clone that shares memory but not descriptors.
 *
 *     slurmstepd-stand-in contain|plain PROGRAM DIR FLAGS SCRIPT */
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <slurm/slurm.h>
#include <slurm/spank.h>

/* A plugin may leave out any hook. */
#pragma weak slurm_spank_init_post_opt
#pragma weak slurm_spank_user_init

enum { CONTAINMENT = 1, PROGRAM, DIRECTORY, FLAGS, SCRIPT, ARGUMENTS };

static char **arguments;

spank_context_t spank_context(void)
{
    return S_CTX_REMOTE;
}

spank_err_t spank_option_register(spank_t spank, struct spank_option *option)
{
    (void)spank;
    if (strcmp(option->name, "stripecast-dir") == 0)
        option->cb(option->val, arguments[DIRECTORY], 1);
    if (strcmp(option->name, "stripecast-flags") == 0)
        option->cb(option->val, arguments[FLAGS], 1);
    return ESPANK_SUCCESS;
}

spank_err_t spank_get_item(spank_t spank, spank_item_t item, ...)
{
    (void)spank;
    va_list list;
    va_start(list, item);
    void *out = va_arg(list, void *);
    va_end(list);
    if (item == S_JOB_STEPID)
        *(uint32_t *)out = SLURM_BATCH_SCRIPT;
    else if (item == S_JOB_UID)
        *(uid_t *)out = getuid();
    else if (item == S_JOB_ENV)
        *(char ***)out = environ;
    else
        return ESPANK_BAD_ARG;
    return ESPANK_SUCCESS;
}

spank_err_t spank_setenv(spank_t spank, const char *var, const char *val, int overwrite)
{
    (void)spank;
    return setenv(var, val, overwrite) == 0 ? ESPANK_SUCCESS : ESPANK_ERROR;
}

spank_err_t spank_getenv(spank_t spank, const char *var, char *buf, int len)
{
    (void)spank;
    const char *value = getenv(var);
    if (!value)
        return ESPANK_ENV_NOEXIST;
    return snprintf(buf, (size_t)len, "%s", value) < len ? ESPANK_SUCCESS : ESPANK_NOSPACE;
}

spank_err_t spank_unsetenv(spank_t spank, const char *var)
{
    (void)spank;
    return unsetenv(var) == 0 ? ESPANK_SUCCESS : ESPANK_ERROR;
}

static int call(void *hook)
{
    spank_f *function = *(spank_f **)hook;
    return function ? function(NULL, 1, &arguments[PROGRAM]) : 0;
}

static bool call_directly(spank_f *hook)
{
    return call(&hook) == 0;
}

static bool call_contained(spank_f *hook)
{
    static _Alignas(16) char stack[1 << 20];
    if (strcmp(arguments[CONTAINMENT], "contain") != 0)
        return call_directly(hook);
    int status = -1;
    pid_t child = clone(call, stack + sizeof stack, CLONE_VM | SIGCHLD, &hook);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    int others[2];
    int status = -1;
    arguments = argv;
    /* slurmstepd opens more descriptors, which take the numbers of any that a clone had made. */
    if (argc != ARGUMENTS || !call_directly(slurm_spank_init) ||
        !call_directly(slurm_spank_init_post_opt) || !call_contained(slurm_spank_user_init) ||
        pipe(others) != 0)
        return EXIT_FAILURE;
    pid_t task = fork();
    if (task == 0) {
        if (setpgid(0, 0) == 0 && call_directly(slurm_spank_task_init))
            execlp("sh", "sh", "-c", argv[SCRIPT], (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    if (task < 0 || waitpid(task, &status, 0) != task || !call_contained(slurm_spank_task_exit))
        return EXIT_FAILURE;
    (void)kill(-task, SIGKILL); /* whatever is left of the job */
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
