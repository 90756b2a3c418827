#include "base/log.hpp"
#include "os/channel.hpp"
#include "os/windows.hpp"

#include <sddl.h>

#include <array>
#include <utility>

namespace uthunk::os {
namespace {

constexpr std::string_view pipe_prefix = R"(\\.\pipe\uthunk-)";
constexpr DWORD pipe_buffer_size = 64U << 10;

HANDLE pipe_of(Handle handle) {
    return reinterpret_cast<HANDLE>(handle);
}

// The user's SID, as text. Empty if the system does not tell.
std::wstring user_of(HANDLE process) {
    HANDLE token = nullptr;
    alignas(TOKEN_USER) std::array<std::byte, 256> user{};
    DWORD size = 0;
    wchar_t* text = nullptr;
    std::wstring sid;
    if (OpenProcessToken(process, TOKEN_QUERY, &token) == 0) {
        return sid;
    }
    if (GetTokenInformation(token, TokenUser, user.data(), sizeof user, &size) != 0 &&
        ConvertSidToStringSidW(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &text) != 0) {
        sid = text;
        LocalFree(text);
    }
    CloseHandle(token);
    return sid;
}

bool is_served_by_own_user(HANDLE pipe) {
    ULONG id = 0;
    HANDLE server = GetNamedPipeServerProcessId(pipe, &id) != 0
                        ? OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, id)
                        : nullptr;
    if (server == nullptr) {
        return false;
    }
    const std::wstring user = user_of(server);
    CloseHandle(server);
    return !user.empty() && user == user_of(GetCurrentProcess());
}

// One that only this user can open, and only on this machine.
HANDLE make_pipe_instance(const std::string& name, DWORD flags) {
    SECURITY_ATTRIBUTES attributes{sizeof attributes, nullptr, FALSE};
    const std::wstring access = L"D:P(A;;GA;;;" + user_of(GetCurrentProcess()) + L")";
    if (ConvertStringSecurityDescriptorToSecurityDescriptorW(
            access.c_str(), SDDL_REVISION_1, &attributes.lpSecurityDescriptor, nullptr) == 0) {
        return INVALID_HANDLE_VALUE;
    }
    HANDLE pipe = CreateNamedPipeW(widen(name).c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
                                   PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
                                   pipe_buffer_size, pipe_buffer_size, 0, &attributes);
    LocalFree(attributes.lpSecurityDescriptor);
    return pipe;
}

// Starts an operation, and waits for it or for `stop`, which may be null. Returns its bytes if it succeeds.
template <class Start>
std::optional<DWORD> complete(HANDLE pipe, HANDLE stop, Start start) {
    OVERLAPPED operation{};
    operation.hEvent = CreateEventW(nullptr, TRUE, FALSE, nullptr);
    const DWORD status = start(&operation) != 0 ? ERROR_IO_PENDING : GetLastError();
    DWORD count = 0;
    bool has_succeeded = status == ERROR_PIPE_CONNECTED;
    if (status == ERROR_IO_PENDING) {
        const std::array events{operation.hEvent, stop};
        if (WaitForMultipleObjects(stop != nullptr ? 2 : 1, events.data(), FALSE, INFINITE) !=
            WAIT_OBJECT_0) {
            CancelIoEx(pipe, &operation);
        }
        has_succeeded = GetOverlappedResult(pipe, &operation, &count, TRUE) != 0;
    }
    CloseHandle(operation.hEvent);
    return has_succeeded ? std::optional(count) : std::nullopt;
}

} // namespace

Channel::Channel(Handle handle)
    : handle_(handle), stop_(reinterpret_cast<Handle>(CreateEventW(nullptr, TRUE, FALSE, nullptr))) {}

Channel::~Channel() {
    CloseHandle(pipe_of(handle_));
    CloseHandle(pipe_of(stop_));
}

std::unique_ptr<Channel> Channel::connect(const std::string& name) {
    constexpr DWORD patience_ms = 2000;
    if (!name.starts_with(pipe_prefix) ||
        name.find_first_of("\\/", pipe_prefix.size()) != std::string::npos) {
        fail("that game is not a Windows program: use the uthunk of its own system");
    }
    const std::wstring path = widen(name);
    HANDLE pipe = nullptr;
    do {
        pipe = CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                           FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, nullptr);
    } while (pipe == INVALID_HANDLE_VALUE && GetLastError() == ERROR_PIPE_BUSY &&
             WaitNamedPipeW(path.c_str(), patience_ms) != 0);
    if (pipe == INVALID_HANDLE_VALUE && GetLastError() != ERROR_ACCESS_DENIED) {
        return nullptr;
    }
    auto channel =
        pipe != INVALID_HANDLE_VALUE ? std::make_unique<Channel>(reinterpret_cast<Handle>(pipe)) : nullptr;
    if (!channel || !is_served_by_own_user(pipe)) {
        fail("that game belongs to another user");
    }
    return channel;
}

std::size_t Channel::read(std::span<char> room) const {
    if (WaitForSingleObject(pipe_of(stop_), 0) == WAIT_OBJECT_0) {
        return 0;
    }
    return complete(pipe_of(handle_), pipe_of(stop_),
                    [&](OVERLAPPED* operation) {
                        return ReadFile(pipe_of(handle_), room.data(), static_cast<DWORD>(room.size()),
                                        nullptr, operation);
                    })
        .value_or(0);
}

bool Channel::write(std::string_view bytes) const {
    return complete(pipe_of(handle_), pipe_of(stop_), [&](OVERLAPPED* operation) {
               return WriteFile(pipe_of(handle_), bytes.data(), static_cast<DWORD>(bytes.size()), nullptr,
                                operation);
           }) == bytes.size();
}

void Channel::shut_down() const {
    SetEvent(pipe_of(stop_));
}

ChannelListener::ChannelListener(const std::string& unique) : name_(std::string(pipe_prefix) + unique) {
    HANDLE first = make_pipe_instance(name_, FILE_FLAG_FIRST_PIPE_INSTANCE);
    if (first == INVALID_HANDLE_VALUE) {
        fail("{}", error_text());
    }
    handle_ = reinterpret_cast<Handle>(first);
}

// The next instance is made before this one can close, so the name is never free for another to take.
std::unique_ptr<Channel> ChannelListener::accept() {
    HANDLE waiting = pipe_of(handle_);
    const bool has_peer = complete(waiting, nullptr, [&](OVERLAPPED* operation) {
                              return ConnectNamedPipe(waiting, operation);
                          }).has_value();
    HANDLE next = make_pipe_instance(name_, 0);
    if (next == INVALID_HANDLE_VALUE) {
        DisconnectNamedPipe(waiting);
        return nullptr;
    }
    auto channel = std::make_unique<Channel>(std::exchange(handle_, reinterpret_cast<Handle>(next)));
    return has_peer ? std::move(channel) : nullptr;
}

} // namespace uthunk::os
