// The inspector's web server. It hands out the page, and passes the page's requests on to the game.

#include <httplib.h>
// Windows has macros for these words.
#undef GetObject

#include "base/log.hpp"
#include "cli/files.hpp"
#include "cli/live/commands.hpp"
#include "cli/live/game_client.hpp"
#include "cli/live/private_folder.hpp"

#include <page_files.hpp>

namespace uthunk::cli {
namespace {

using namespace std::chrono_literals;
using httplib::Request;
using httplib::Response;
using Status = httplib::StatusCode;

constexpr const char* loopback = "127.0.0.1";

// Its time does not tell where the two differ.
bool is_same_secret(std::string_view left, std::string_view right) {
    unsigned difference = left.size() != right.size() ? 1 : 0;
    for (std::size_t index = 0; index < std::min(left.size(), right.size()); ++index) {
        difference |= static_cast<unsigned char>(left[index] ^ right[index]);
    }
    return difference == 0;
}

// Another site's page may get a name of its own to lead here, and may send requests without being able to
// read.
bool is_from_own_page(const Request& request, int port, const std::string& prefix) {
    const std::string host = request.get_header_value("Host");
    return (host == fmt::format("{}:{}", loopback, port) || host == fmt::format("localhost:{}", port)) &&
           (!request.has_header("Origin") || request.get_header_value("Origin") == "http://" + host) &&
           is_same_secret(std::string_view(request.path).substr(0, prefix.size()), prefix);
}

void serve_file(std::string_view name, Response& response) {
    const auto* file = std::ranges::find(page_files, name.empty() ? "index.html" : name,
                                         [](const auto& it) { return it[0]; });
    if (file == page_files.end()) {
        response.status = Status::NotFound_404;
        return;
    }
    const char* type = name.ends_with(".js")    ? "text/javascript"
                       : name.ends_with(".css") ? "text/css"
                                                : "text/html";
    response.set_content(std::string((*file)[1]), std::string(type) + "; charset=utf-8");
}

// Connects again whenever the game has gone.
class Relay {
public:
    explicit Relay(std::string place) : place_(std::move(place)) {}

    void pass_on(const Request& request, Response& response) {
        std::shared_ptr<GameClient> game;
        std::string answer;
        try {
            game = connected_game();
            const rapidjson::Document asked =
                control::parse_message(request.body, control::most_values_in_request);
            const std::string name = text_of(asked, "do");
            answer = fmt::format(R"({{"result":{}}})",
                                 control::to_json(game->ask(name, control::to_json(member_of(asked, "with")),
                                                            name == "evaluate" ? 120s
                                                            : name == "log"    ? 3s
                                                                               : 20s)));
        } catch (const Error& error) {
            answer = fmt::format(R"({{"error":{},"is_offline":{}}})", json_string(error.what()),
                                 !game || game->has_ended());
        }
        response.set_content(answer, "application/json");
    }

private:
    std::shared_ptr<GameClient> connected_game() {
        const std::lock_guard lock(mutex_);
        if (!game_ || game_->has_ended()) {
            game_ = std::make_shared<GameClient>(place_);
        }
        return game_;
    }

    std::string place_;
    std::mutex mutex_;
    std::shared_ptr<GameClient> game_;
};

// Every user can read a program's arguments, so the browser gets a private file that leads to the address.
void open_in_browser(const std::string& address) {
    const PrivateFolder folder;
    const std::filesystem::path file = folder.path / "inspect.html";
    try {
        write_file(file,
                   fmt::format(R"(<!doctype html><meta http-equiv="refresh" content="0; url={}">)", address));
        spawn(os::is_windows ? Words{"explorer.exe", file.string()}
                             : Words{"/usr/bin/env", "xdg-open", file.string()},
              own_environment());
        std::this_thread::sleep_for(20s);
    } catch (const Error& error) {
        base::log(base::Level::warning, error.what());
    }
}

} // namespace

int inspect(const std::string& place, int port, bool opens_browser) {
    if (std::error_code ignored; !std::filesystem::is_directory(os::to_path(place), ignored)) {
        fail("{}: there is no such folder", place);
    }
    httplib::Server server;
    // The library would let another program listen on the same port.
    server.set_socket_options([](socket_t socket) {
#ifdef _WIN32
        httplib::set_socket_opt(socket, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, 1);
#else
        httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1);
#endif
    });
    const int wanted = port;
    port = wanted == 0                             ? server.bind_to_any_port(loopback)
           : server.bind_to_port(loopback, wanted) ? wanted
                                                   : -1;
    if (port < 0) {
        fail("could not listen on {}:{}", loopback, wanted);
    }
    const std::string prefix = fmt::format("/{}/", control::random_token());
    server.set_tcp_nodelay(true);
    server.set_payload_max_length(control::longest_request);
    server.set_default_headers(
        {{"Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; "
                                     "form-action 'none'; frame-ancestors 'none'"},
         {"Referrer-Policy", "same-origin"},
         {"X-Content-Type-Options", "nosniff"},
         {"Cache-Control", "no-store"}});
    server.set_pre_routing_handler([&](const Request& request, Response& response) {
        if (is_from_own_page(request, port, prefix)) {
            return httplib::Server::HandlerResponse::Unhandled;
        }
        response.status = Status::Forbidden_403;
        response.set_header("Connection", "close");
        return httplib::Server::HandlerResponse::Handled;
    });
    Relay relay(place);
    server.Post(prefix + "game", std::bind_front(&Relay::pass_on, &relay));
    server.Get(prefix + "([a-z_.]{0,40})", [](const Request& request, Response& response) {
        serve_file(request.matches[1].str(), response);
    });

    const std::string address = fmt::format("http://{}:{}{}", loopback, port, prefix);
    fmt::print("The inspector is at {}\nWhoever has this address can run code in the game. Ctrl+C ends it.\n",
               address);
    std::fflush(stdout);
    if (opens_browser) {
        std::thread(open_in_browser, address).detach();
    }
    return server.listen_after_bind() ? 0 : exit_failed;
}

} // namespace uthunk::cli
