#pragma once

// A stream between two processes of one user: a Unix socket or a named pipe. It is never on the network.

#include "os/system.hpp"

#include <memory>
#include <span>

namespace uthunk::os {

// One thread may read while another writes, and a third shuts it down.
class Channel {
public:
    explicit Channel(Handle handle);
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel();

    // Null if nobody listens under that name. Throws if another user does.
    static std::unique_ptr<Channel> connect(const std::string& name);

    // Waits for some bytes. Returns 0 at the end.
    std::size_t read(std::span<char> room) const;
    // Waits until all is written. Returns false if the other end has gone.
    [[nodiscard]] bool write(std::string_view bytes) const;
    // Ends the waits of both, now and later.
    void shut_down() const;

private:
    Handle handle_;
    [[maybe_unused]] Handle stop_ = 0; // Windows needs an event for that
};

// It lasts for the rest of the process's life.
class ChannelListener {
public:
    // The name ends with `unique`. Throws with the system's reason.
    explicit ChannelListener(const std::string& unique);

    [[nodiscard]] const std::string& name() const { return name_; }
    // Waits for a process of this user. Null if that has failed, and may be tried again.
    std::unique_ptr<Channel> accept();

private:
    std::string name_;
    Handle handle_ = 0;
};

} // namespace uthunk::os
