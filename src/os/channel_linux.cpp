#include "base/log.hpp"
#include "os/channel.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

// The socket's name is abstract, so it fits whatever the root's path and file system, and goes with the
// process. Such a socket has no permissions, so each end asks the kernel whose the other is.

namespace uthunk::os {
namespace {

// Takes the '@' that stands for the name's leading zero. The zeros after the name are a part of it.
template <class Call>
bool with_address(int socket, std::string_view name, Call call) {
    sockaddr_un address{AF_UNIX, {}};
    name.substr(1).copy(address.sun_path + 1, sizeof address.sun_path - 1);
    return call(socket, reinterpret_cast<sockaddr*>(&address), socklen_t{sizeof address}) == 0;
}

bool is_own_user(int socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

} // namespace

Channel::Channel(Handle handle) : handle_(handle) {}

Channel::~Channel() {
    close(static_cast<int>(handle_));
}

std::unique_ptr<Channel> Channel::connect(const std::string& name) {
    if (!name.starts_with('@')) {
        fail("that game is a Windows program: use uthunk.exe, in the game's own Wine prefix");
    }
    const int own = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    auto channel = std::make_unique<Channel>(own);
    if (!with_address(own, name, ::connect)) {
        return nullptr;
    }
    if (!is_own_user(own)) {
        fail("that game belongs to another user");
    }
    return channel;
}

std::size_t Channel::read(std::span<char> room) const {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(static_cast<int>(handle_), room.data(), room.size(), 0));
    return count > 0 ? static_cast<std::size_t>(count) : 0;
}

bool Channel::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(send(static_cast<int>(handle_), bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (count <= 0) {
            return false;
        }
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
}

void Channel::shut_down() const {
    shutdown(static_cast<int>(handle_), SHUT_RDWR);
}

ChannelListener::ChannelListener(const std::string& unique) : name_("@uthunk-" + unique) {
    const int own = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (own < 0 || !with_address(own, name_, ::bind) || listen(own, SOMAXCONN) != 0) {
        const std::string reason = std::strerror(errno);
        close(own);
        fail("{}", reason);
    }
    handle_ = own;
}

std::unique_ptr<Channel> ChannelListener::accept() {
    for (;;) {
        const int peer = static_cast<int>(
            TEMP_FAILURE_RETRY(accept4(static_cast<int>(handle_), nullptr, nullptr, SOCK_CLOEXEC)));
        if (peer < 0) {
            return nullptr;
        }
        if (auto channel = std::make_unique<Channel>(peer); is_own_user(peer)) {
            return channel;
        }
    }
}

} // namespace uthunk::os
