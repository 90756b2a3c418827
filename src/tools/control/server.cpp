#include "tools/control/server.hpp"

#include "base/log.hpp"

#include <condition_variable>
#include <deque>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

namespace uthunk::control {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::size_t most_clients = 16;
// Of one client. It is not read from while it has so many.
constexpr int most_waiting_requests = 16;

struct Client {
    ClientId id = 0;
    std::unique_ptr<os::Channel> channel;
    std::string unsent;
    std::size_t bytes_being_sent = 0;
    int waiting_requests = 0;
    bool is_ending = false; // its writer sends what is left, and then shuts the channel down
};

// Never destroyed: its threads outlive static destructors.
struct Server {
    std::mutex mutex; // for all of this, and the clients' members
    std::condition_variable changed;
    std::map<ClientId, std::shared_ptr<Client>> clients; // until the game has heard of their end
    std::deque<Request> requests;
    ClientId last_id = 0;
    std::string name;
    std::vector<fs::path> address_files;
};

Server& server() {
    static auto& instance = *new Server;
    return instance;
}

std::string error_line(const std::string& text) {
    return fmt::format("{{\"error\":{}}}\n", to_json(rapidjson::Value(rapidjson::StringRef(text.c_str()))));
}

// With the mutex held.
void cut_off(Client& client) {
    client.is_ending = true;
    client.unsent.clear();
    client.channel->shut_down();
    server().changed.notify_all();
}

void write_answers(const std::shared_ptr<Client>& client) {
    std::unique_lock lock(server().mutex);
    for (bool is_open = true; is_open;) {
        server().changed.wait(lock, [&] { return client->is_ending || !client->unsent.empty(); });
        const std::string bytes = std::exchange(client->unsent, {});
        client->bytes_being_sent = bytes.size();
        lock.unlock();
        is_open = !bytes.empty() && client->channel->write(bytes);
        lock.lock();
        client->bytes_being_sent = 0;
    }
    cut_off(*client);
}

// Returns false if the client has been cut off.
bool queue_request(Client& client, rapidjson::Document&& message) {
    std::unique_lock lock(server().mutex);
    server().changed.wait(
        lock, [&] { return client.is_ending || client.waiting_requests < most_waiting_requests; });
    if (!client.is_ending) {
        ++client.waiting_requests;
        server().requests.push_back({client.id, std::move(message)});
        server().changed.notify_all();
    }
    return !client.is_ending;
}

void read_requests(const std::shared_ptr<Client>& client) {
    try {
        std::thread(write_answers, client).detach();
        LineReader lines(*client->channel, longest_request);
        for (bool goes_on = true; const auto line = goes_on ? lines.next() : std::nullopt;) {
            try {
                goes_on = queue_request(*client, parse_message(*line, most_values_in_request));
            } catch (const Error& error) {
                send_line(client->id, error_line(error.what()));
            }
        }
    } catch (const std::exception& error) {
        send_line(client->id, error_line(error.what()));
    }
    // A client that has only stopped writing still gets the answers to what it has sent.
    const std::lock_guard lock(server().mutex);
    server().requests.push_back({client->id, {}});
    server().changed.notify_all();
}

void admit(std::unique_ptr<os::Channel> channel) {
    const std::lock_guard lock(server().mutex);
    if (server().clients.size() == most_clients) {
        // Nothing has been written before, so this fits the system's buffer.
        static_cast<void>(
            channel->write(error_line(fmt::format("the game has {} clients already", most_clients))));
        return;
    }
    const auto client = std::make_shared<Client>(Client{++server().last_id, std::move(channel), {}});
    std::thread(read_requests, client).detach();
    server().clients[client->id] = client;
    has_clients = true;
}

void accept_clients(os::ChannelListener listener) {
    for (;;) {
        try {
            auto channel = listener.accept();
            channel ? admit(std::move(channel)) : std::this_thread::sleep_for(100ms);
        } catch (const std::exception& error) {
            base::log(base::Level::warning, fmt::format("a client is turned away: {}", error.what()));
        }
    }
}

// The lines of the other games that still run from that folder.
std::string other_addresses_in(const fs::path& file) {
    std::string lines;
    for (const std::string& name : read_addresses(file)) {
        try {
            lines += name != server().name && os::Channel::connect(name) ? name + '\n' : "";
        } catch (const Error&) {
            continue; // it is another system's or another user's
        }
    }
    return lines;
}

} // namespace

void start_server(const std::vector<fs::path>& folders) {
    os::ChannelListener listener(random_token());
    server().name = listener.name();
    for (const fs::path& folder : folders) {
        const fs::path& file = server().address_files.emplace_back(folder / address_file);
        const std::string others = other_addresses_in(file);
        if (!(std::ofstream(file, std::ios::binary) << listener.name() << '\n' << others << std::flush)) {
            fail("{} cannot be written", os::to_utf8(file));
        }
    }
    std::thread(accept_clients, std::move(listener)).detach();
}

void withdraw_address() {
    for (const fs::path& file : server().address_files) {
        std::error_code ignored;
        const std::string others = other_addresses_in(file);
        others.empty() ? void(fs::remove(file, ignored))
                       : void(std::ofstream(file, std::ios::binary) << others);
    }
}

std::optional<Request> take_request(std::chrono::milliseconds patience) {
    Server& all = server();
    std::unique_lock lock(all.mutex);
    if (patience > 0ms) {
        all.changed.wait_for(lock, patience, [&] { return !all.requests.empty(); });
    }
    if (all.requests.empty()) {
        return std::nullopt;
    }
    Request request = std::move(all.requests.front());
    all.requests.pop_front();
    Client& client = *all.clients.at(request.client);
    if (request.message.IsNull()) {
        client.is_ending = true;
        all.clients.erase(request.client);
        all.changed.notify_all();
    } else if (client.waiting_requests-- == most_waiting_requests) {
        all.changed.notify_all();
    }
    has_clients = !all.clients.empty();
    return request;
}

void send_line(ClientId client, std::string line) {
    const std::lock_guard lock(server().mutex);
    const auto found = server().clients.find(client);
    if (found == server().clients.end() || found->second->is_ending) {
        return;
    }
    std::string& unsent = found->second->unsent;
    if (found->second->bytes_being_sent + unsent.size() + line.size() > longest_answer) {
        cut_off(*found->second);
    } else {
        unsent.empty() ? void(unsent = std::move(line)) : void(unsent += line);
        server().changed.notify_all();
    }
}

void drop_client(ClientId client) {
    const std::lock_guard lock(server().mutex);
    if (const auto found = server().clients.find(client); found != server().clients.end()) {
        cut_off(*found->second);
    }
}

} // namespace uthunk::control
