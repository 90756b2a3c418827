#include "os/faults.hpp"
#include "os/thread.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>

namespace uthunk::os {
namespace {

struct FatalSignal {
    int number;
    const char* what;
    struct sigaction of_game = {};
};

std::array fatal_signals{FatalSignal{SIGSEGV, "a bad memory access (SIGSEGV)"},
                         FatalSignal{SIGBUS, "a bad memory access (SIGBUS)"},
                         FatalSignal{SIGILL, "an illegal instruction (SIGILL)"},
                         FatalSignal{SIGFPE, "an arithmetic fault (SIGFPE)"},
                         FatalSignal{SIGTRAP, "a breakpoint (SIGTRAP)"},
                         FatalSignal{SIGSYS, "a forbidden system call (SIGSYS)"},
                         FatalSignal{SIGABRT, "an abort (SIGABRT)"}};

FaultWatcher fault_watcher;
std::atomic<std::uintptr_t> watching_thread = 0;
sigjmp_buf* escape = nullptr;

template <class Action>
void in_turn(Action action) {
    for (std::uintptr_t none = 0; !watching_thread.compare_exchange_strong(none, thread_token()); none = 0) {
        usleep(1000);
    }
    action();
    watching_thread = 0;
}

// Walking the stack may change these two, and the game must find them as they were.
void tell(void (*listener)(const Fault&), const Fault& fault) {
    greg_t* registers = static_cast<ucontext_t*>(fault.record)->uc_mcontext.gregs;
    const std::pair before{registers[REG_RIP], registers[REG_RSP]};
    in_turn([&] { listener(fault); });
    std::tie(registers[REG_RIP], registers[REG_RSP]) = before;
}

// As the kernel would have.
void run_handler_of_game(const FatalSignal& kind, siginfo_t* info, void* record) {
    sigset_t blocked = kind.of_game.sa_mask;
    if ((kind.of_game.sa_flags & SA_NODEFER) == 0) {
        sigaddset(&blocked, kind.number);
    }
    if ((static_cast<unsigned>(kind.of_game.sa_flags) & SA_RESETHAND) != 0) {
        std::signal(kind.number, SIG_DFL);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    (kind.of_game.sa_flags & SA_SIGINFO) != 0 ? kind.of_game.sa_sigaction(kind.number, info, record)
                                              : kind.of_game.sa_handler(kind.number);
}

void on_fault(int number, siginfo_t* info, void* record) {
    if (watching_thread == thread_token() && escape != nullptr) {
        siglongjmp(*escape, 1);
    }
    const int saved_errno = errno;
    const FatalSignal& kind = *std::ranges::find(fatal_signals, number, &FatalSignal::number);
    const bool was_sent = info->si_code <= 0;
    const bool has_handler = kind.of_game.sa_handler != SIG_DFL && kind.of_game.sa_handler != SIG_IGN;
    if (was_sent && kind.of_game.sa_handler == SIG_IGN) {
        return;
    }
    const bool has_address = !was_sent && (number == SIGSEGV || number == SIGBUS);
    const Fault fault{
        kind.what, static_cast<std::uintptr_t>(static_cast<ucontext_t*>(record)->uc_mcontext.gregs[REG_RIP]),
        has_address ? std::optional(reinterpret_cast<std::uintptr_t>(info->si_addr)) : std::nullopt, record,
        number == SIGABRT};
    const bool is_in_watcher = watching_thread == thread_token();
    if (!is_in_watcher) {
        tell(has_handler ? fault_watcher.before_game : fault_watcher.is_fatal, fault);
    }
    errno = saved_errno;
    if (!has_handler) {
        // A real fault comes again when this returns, and a trap does not.
        std::signal(number, SIG_DFL);
        if (was_sent || number == SIGTRAP || number == SIGSYS) {
            std::raise(number);
        }
        return;
    }
    run_handler_of_game(kind, info, record);
    struct sigaction now{};
    sigaction(number, nullptr, &now);
    if (!is_in_watcher) {
        fault.is_abort || now.sa_handler == SIG_DFL ? tell(fault_watcher.is_fatal, fault)
                                                    : in_turn(fault_watcher.is_handled);
    }
}

void make_room_for_handler() {
    constexpr std::size_t size = std::size_t{256} << 10;
    if (stack_t present{}; sigaltstack(nullptr, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0) {
        const stack_t own{mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0,
                          size};
        if (own.ss_sp != MAP_FAILED) {
            sigaltstack(&own, nullptr);
        }
    }
}

} // namespace

void watch_faults(const FaultWatcher& watcher) {
    fault_watcher = watcher;
    make_room_for_handler();
    struct sigaction ours{};
    ours.sa_sigaction = on_fault;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    for (FatalSignal& kind : fatal_signals) {
        sigaction(kind.number, &ours, &kind.of_game);
    }
}

// The thread may have faulted with a lock that `part` needs. A timer then stands in for a second fault. It is
// made by system calls, since an old glibc allocates for one.
bool survive(void (*part)()) {
    sigevent alarm{};
    alarm.sigev_notify = SIGEV_THREAD_ID;
    alarm.sigev_signo = SIGBUS;
    alarm._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
    int timer = -1;
    const itimerspec patience{{0, 0}, {2, 0}};
    syscall(SYS_timer_create, CLOCK_MONOTONIC, &alarm, &timer);
    sigjmp_buf here;
    volatile bool has_finished = false;
    if (sigsetjmp(here, 1) == 0) {
        escape = &here;
        syscall(SYS_timer_settime, timer, 0, &patience, nullptr);
        part();
        has_finished = true;
    }
    syscall(SYS_timer_delete, timer);
    escape = nullptr;
    return has_finished;
}

void write_without_heap(const std::filesystem::path& file, std::string_view text) {
    const int descriptor = file.empty() ? dup(STDERR_FILENO)
                                        : open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    [[maybe_unused]] const auto written = write(descriptor, text.data(), text.size());
    close(descriptor);
}

} // namespace uthunk::os
