#pragma once

// The game's end of the protocol. Threads of its own do all reading, parsing and writing, so the game thread
// never waits for a client.

#include "tools/control/protocol.hpp"

#include <atomic>
#include <chrono>

namespace uthunk::control {

using ClientId = std::int64_t;

struct Request {
    ClientId client;
    rapidjson::Document message; // null once the client has gone, which is the last that is heard of it
};

// For the rest of the process's life. It names the channel in each of the folders. Throws if it cannot
// listen.
void start_server(const std::vector<std::filesystem::path>& folders);
// Takes the name out of the folders again.
void withdraw_address();

// Whether any has been heard of, and its end not been taken yet.
inline constinit std::atomic<bool> has_clients = false;

// The oldest, if one comes within that time.
std::optional<Request> take_request(std::chrono::milliseconds patience);
// A client that leaves too much unread is dropped. An unknown one is ignored.
void send_line(ClientId client, std::string line);
void drop_client(ClientId client);

} // namespace uthunk::control
