#include "os/faults.hpp"
#include "os/thread.hpp"
#include "os/windows.hpp"

#include <algorithm>
#include <array>
#include <atomic>

// In memory_windows.cpp. Its faults are expected.
extern "C" bool uthunk_guarded_copy(void* to, std::uintptr_t from, std::size_t size);
extern "C" void uthunk_guarded_copy_end();

namespace uthunk::os {
namespace {

constexpr DWORD heap_corruption = 0xC0000374;
// The codes with which the engine's "Fatal error!" and failed checks end, by games' crash logs.
constexpr DWORD old_engine_assertion = 1;
constexpr DWORD engine_assertion = 0x4000;

constexpr std::array<std::pair<DWORD, const char*>, 11> fatal_exceptions{{
    {EXCEPTION_ACCESS_VIOLATION, "a bad memory access (EXCEPTION_ACCESS_VIOLATION)"},
    {EXCEPTION_IN_PAGE_ERROR, "a bad memory access (EXCEPTION_IN_PAGE_ERROR)"},
    {EXCEPTION_ILLEGAL_INSTRUCTION, "an illegal instruction (EXCEPTION_ILLEGAL_INSTRUCTION)"},
    {EXCEPTION_PRIV_INSTRUCTION, "an illegal instruction (EXCEPTION_PRIV_INSTRUCTION)"},
    {EXCEPTION_INT_DIVIDE_BY_ZERO, "a division by zero (EXCEPTION_INT_DIVIDE_BY_ZERO)"},
    {EXCEPTION_STACK_OVERFLOW, "a stack overflow (EXCEPTION_STACK_OVERFLOW)"},
    {EXCEPTION_INT_OVERFLOW, "an integer overflow (EXCEPTION_INT_OVERFLOW)"},
    {EXCEPTION_BREAKPOINT, "a breakpoint (EXCEPTION_BREAKPOINT)"},
    {old_engine_assertion, "a failed check of the engine's (exception 0x1)"},
    {engine_assertion, "a failed check of the engine's (exception 0x4000)"},
    {heap_corruption, "a corrupt heap (STATUS_HEAP_CORRUPTION)"},
}};

FaultWatcher fault_watcher;
LPTOP_LEVEL_EXCEPTION_FILTER filter_of_game = nullptr;
std::atomic<std::uintptr_t> watching_thread = 0;
void** escape = nullptr;

// Unlike longjmp, it does not unwind the frames that it leaves.
[[noreturn]] void take_escape() {
    __builtin_longjmp(escape, 1);
}

std::optional<Fault> fault_of(const EXCEPTION_POINTERS& exception) {
    const EXCEPTION_RECORD& record = *exception.ExceptionRecord;
    const std::uintptr_t instruction = exception.ContextRecord->Rip;
    const auto* kind =
        std::ranges::find(fatal_exceptions, record.ExceptionCode, &std::pair<DWORD, const char*>::first);
    if (kind == fatal_exceptions.end() ||
        (instruction >= reinterpret_cast<std::uintptr_t>(uthunk_guarded_copy) &&
         instruction < reinterpret_cast<std::uintptr_t>(uthunk_guarded_copy_end))) {
        return std::nullopt;
    }
    const bool has_address = record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION;
    return Fault{kind->second, instruction,
                 has_address ? std::optional(record.ExceptionInformation[1]) : std::nullopt,
                 exception.ContextRecord};
}

void tell(void (*listener)(const Fault&), const Fault& fault) {
    const DWORD last_error = GetLastError();
    for (std::uintptr_t none = 0; !watching_thread.compare_exchange_strong(none, thread_token()); none = 0) {
        Sleep(1);
    }
    listener(fault);
    watching_thread = 0;
    SetLastError(last_error);
}

// A game catches its crashes in a frame around its main loop, so the last filter alone would never run.
LONG WINAPI before_frames(EXCEPTION_POINTERS* exception) {
    const auto fault = fault_of(*exception);
    if (fault && watching_thread != thread_token()) {
        tell(fault_watcher.before_game, *fault);
    } else if (fault && escape != nullptr) {
        constexpr DWORD64 stack_alignment = 16;
        CONTEXT& context = *exception->ContextRecord;
        context.Rip = reinterpret_cast<DWORD64>(take_escape);
        context.Rsp = (context.Rsp & ~(stack_alignment - 1)) - sizeof(void*);
        return EXCEPTION_CONTINUE_EXECUTION;
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

LONG WINAPI after_frames(EXCEPTION_POINTERS* exception) {
    const Fault fault = fault_of(*exception)
                            .value_or(Fault{"an exception that nothing has caught",
                                            exception->ContextRecord->Rip,
                                            {},
                                            exception->ContextRecord});
    const bool is_in_watcher = watching_thread == thread_token();
    if (!is_in_watcher) {
        tell(fault_watcher.is_fatal, fault);
    }
    const LONG verdict = filter_of_game != nullptr ? filter_of_game(exception) : EXCEPTION_CONTINUE_SEARCH;
    if (verdict == EXCEPTION_CONTINUE_EXECUTION && !is_in_watcher) {
        tell([](const Fault&) { fault_watcher.is_handled(); }, fault);
    }
    return verdict;
}

} // namespace

void watch_faults(const FaultWatcher& watcher) {
    fault_watcher = watcher;
    ULONG room = 64U << 10;
    SetThreadStackGuarantee(&room);
    // Behind the game's own vectored handlers, so that what those put right is never seen.
    AddVectoredExceptionHandler(0, before_frames);
    filter_of_game = SetUnhandledExceptionFilter(after_frames);
}

bool survive(void (*part)()) {
    std::array<void*, 5> here{};
    volatile bool has_finished = false;
    if (__builtin_setjmp(here.data()) == 0) {
        escape = here.data();
        part();
        has_finished = true;
    }
    escape = nullptr;
    return has_finished;
}

void write_without_heap(const std::filesystem::path& file, std::string_view text) {
    HANDLE handle = file.empty() ? GetStdHandle(STD_ERROR_HANDLE)
                                 : CreateFileW(file.c_str(), GENERIC_WRITE, FILE_SHARE_READ, nullptr,
                                               CREATE_ALWAYS, 0, nullptr);
    DWORD written = 0;
    WriteFile(handle, text.data(), static_cast<DWORD>(text.size()), &written, nullptr);
    if (!file.empty()) {
        CloseHandle(handle);
    }
}

} // namespace uthunk::os
