/* Passes news of threads and of the profile to the tallies and the watcher. */
#include "mcount/wait/waits.h"

#include "mcount/settings.h"
#include "mcount/state.h"
#include "mcount/wait/rounds.h"

void waits_attach(struct thread *thread)
{
    if (settings.waits)
        tally_start(thread, !thread->launch.routine);
}

void waits_detach(struct thread *thread)
{
    if (!settings.waits)
        return;
    tally_settle(thread, true);
    if (state.watcher.looking_at == thread)
        state.watcher.looking_at = NULL;
    if (state.watcher.next == thread)
        state.watcher.next = thread->next_living;
}

void waits_start(void)
{
    if (settings.waits)
        watcher_start();
}

void waits_settle(void)
{
    if (!settings.waits)
        return;
    for (struct thread *thread = state.threads.first_living; thread; thread = thread->next_living)
        tally_settle(thread, true);
    rounds_record_cost();
}
