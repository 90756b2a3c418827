#include "os/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <pthread.h>
#include <thread>

namespace uthunk::os {
namespace {

// It is ignored by default, so one that arrives late does no harm.
constexpr int signal_number = SIGURG;

enum class Stage : std::uint8_t { idle, asked, running };

std::atomic<Stage> stage = Stage::idle;
void (*wanted)() = nullptr;

void on_signal(int) {
    if (Stage asked = Stage::asked; stage.compare_exchange_strong(asked, Stage::running)) {
        wanted();
        stage = Stage::idle;
    }
}

} // namespace

InterruptibleThread::InterruptibleThread() : thread_(pthread_self()) {}

// The game's own handler is away only for as long as this takes.
void InterruptibleThread::interrupt(void (*action)()) const {
    struct sigaction ours{};
    struct sigaction theirs{};
    ours.sa_handler = on_signal;
    ours.sa_flags = SA_RESTART;
    wanted = action;
    stage = Stage::asked;
    sigaction(signal_number, &ours, &theirs);
    pthread_kill(thread_, signal_number);
    for (int waits = 0; stage != Stage::idle; ++waits) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        if (Stage asked = Stage::asked; waits >= 100) {
            stage.compare_exchange_strong(asked, Stage::idle);
        }
    }
    sigaction(signal_number, &theirs, nullptr);
}

} // namespace uthunk::os
