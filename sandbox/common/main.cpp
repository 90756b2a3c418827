#include "common/boot.hpp"
#include "common/schema/dump.hpp"
#include "common/schema/paks.hpp"
#include "common/schema/ue3_dump.hpp"
#include "common/system/system.hpp"

#include <atomic>
#include <charconv>
#include <chrono>
#include <climits>
#include <csignal>
#include <cstdio>
#include <getopt.h>
#include <thread>

namespace {

constexpr int exit_bad_input = 2;
constexpr int max_objects = 1'000'000;

constexpr const char* usage =
    R"(Usage: %s [--dump F] [--actors N] [--objects N] [--ticks N] [--frame-ms N] [--load-ms N]
           [--stage-ms N] [--server] [--wait-fd FD] [--until-fd FD] [--facts] [--project DIR]
           [--controller CLASS] [--pawn CLASS] [--game-mode CLASS] [--viewport CLASS]
       %s --engine-version-of F | --profile-of F

A stand-in Unreal game: one loading frame, then N frames of 1/60 s.

  --dump F               Load the types of a .jmap or .jmap.gz reflection dump
  --actors N             Drones to spawn (10)
  --objects N            Extra rooted plain objects to make (0)
  --ticks N              Frames to run (60)
  --frame-ms N           Sleep this long after each frame (0)
  --load-ms N            Keep running loading frames for this long first (0)
  --stage-ms N           UE3 only: sleep this long between the stages of start-up (0)
  --server               Run as a dedicated server, with no viewport and no player
  --project DIR          UE4 and UE5 only: the folder whose Content/Paks is mounted
  --controller CLASS     UE4 and UE5 only: the game's own class for it. So are --pawn, --game-mode and --viewport
  --facts                UE4 and UE5 only: print the real addresses, offsets and slots, and exit
  --wait-fd FD           Before the loading frame, wait for a byte or the end of file on this descriptor
                         (on Windows, an inherited HANDLE)
  --until-fd FD          Run in real time, in place of --ticks, until such a descriptor ends or Ctrl+C
  --engine-version-of F  Print the dump's engine version as major.minor, and exit
  --profile-of F         Print the profile that fits a UE3 dump, ue3 or ue3-pack8, and exit
)";

struct Arguments {
    sandbox::Options game;
    int ticks = 60;
    int frame_ms = 0;
    int load_ms = 0;
    int wait_descriptor = -1;
    int until_descriptor = -1;
    std::string version_of;
    std::string profile_of;
    bool wants_help = false;
    bool wants_facts = false;
};

int parse_count(const char* option, std::string_view text, int limit) {
    int value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || value < 0 || value > limit) {
        throw std::runtime_error(std::string(option) + " takes a whole number from 0 to " +
                                 std::to_string(limit) + ", not \"" + std::string(text) + '"');
    }
    return value;
}

std::string parse_file(const char* option, std::string_view text) {
    if (text.empty()) {
        throw std::runtime_error(std::string(option) + " needs a file name");
    }
    return std::string(text);
}

Arguments parse_arguments(int count, char** words) {
    constexpr option options[] = {
        {"dump", required_argument, nullptr, 'd'},     {"actors", required_argument, nullptr, 'a'},
        {"objects", required_argument, nullptr, 'o'},  {"frame-ms", required_argument, nullptr, 'f'},
        {"load-ms", required_argument, nullptr, 'l'},  {"ticks", required_argument, nullptr, 't'},
        {"wait-fd", required_argument, nullptr, 'w'},  {"engine-version-of", required_argument, nullptr, 'v'},
        {"stage-ms", required_argument, nullptr, 's'}, {"profile-of", required_argument, nullptr, 'p'},
        {"server", no_argument, nullptr, 'S'},         {"facts", no_argument, nullptr, 'F'},
        {"help", no_argument, nullptr, 'h'},           {"until-fd", required_argument, nullptr, 'u'},
        {"project", required_argument, nullptr, 'D'},  {"controller", required_argument, nullptr, 'C'},
        {"pawn", required_argument, nullptr, 'P'},     {"game-mode", required_argument, nullptr, 'G'},
        {"viewport", required_argument, nullptr, 'V'}, {}};
    Arguments arguments;
    arguments.game.project = sandbox::project_of_program(words[0]);
    for (int key = 0; (key = getopt_long(count, words, "h", options, nullptr)) != -1;) {
        switch (key) {
        case 'd':
            arguments.game.dump = parse_file("--dump", optarg);
            break;
        case 'a':
            arguments.game.actors = parse_count("--actors", optarg, max_objects);
            break;
        case 'o':
            arguments.game.objects = parse_count("--objects", optarg, max_objects);
            break;
        case 'f':
            arguments.frame_ms = parse_count("--frame-ms", optarg, INT_MAX);
            break;
        case 'l':
            arguments.load_ms = parse_count("--load-ms", optarg, INT_MAX);
            break;
        case 't':
            arguments.ticks = parse_count("--ticks", optarg, INT_MAX);
            break;
        case 'w':
            arguments.wait_descriptor = parse_count("--wait-fd", optarg, INT_MAX);
            break;
        case 'u':
            arguments.until_descriptor = parse_count("--until-fd", optarg, INT_MAX);
            break;
        case 'v':
            arguments.version_of = parse_file("--engine-version-of", optarg);
            break;
        case 's':
            arguments.game.stage_ms = parse_count("--stage-ms", optarg, INT_MAX);
            break;
        case 'p':
            arguments.profile_of = parse_file("--profile-of", optarg);
            break;
        case 'S':
            arguments.game.is_server = true;
            break;
        case 'D':
            arguments.game.project = parse_file("--project", optarg);
            break;
        case 'C':
            arguments.game.controller = optarg;
            break;
        case 'P':
            arguments.game.pawn = optarg;
            break;
        case 'G':
            arguments.game.game_mode = optarg;
            break;
        case 'V':
            arguments.game.viewport = optarg;
            break;
        case 'F':
            arguments.wants_facts = true;
            break;
        case 'h':
            arguments.wants_help = true;
            break;
        default: // getopt_long has said what is wrong.
            throw std::runtime_error("--help lists the options");
        }
    }
    if (optind < count) {
        throw std::runtime_error("unexpected argument \"" + std::string(words[optind]) + '"');
    }
    return arguments;
}

void print_engine_version(const std::string& dump) {
    try {
        const sandbox::Version version = sandbox::read_dump_version(dump);
        std::printf("%d.%d\n", version.major, version.minor);
    } catch (const sandbox::SchemaError& error) {
        throw std::runtime_error(dump + ": " + error.what());
    }
}

void print_profile(const std::string& dump) {
    try {
        std::puts(sandbox::ue3::profile_for(sandbox::read_dump(dump)));
    } catch (const sandbox::SchemaError& error) {
        throw std::runtime_error(dump + ": " + error.what());
    }
}

void wait_for(int descriptor) {
    if (const std::string problem = sandbox::wait_for_byte(descriptor); !problem.empty()) {
        throw std::runtime_error("--wait-fd " + std::to_string(descriptor) + ": " + problem);
    }
}

void run_frame(int sleep_ms) {
    sandbox::tick();
    if (sleep_ms > 0) {
        sandbox::sleep_for(sleep_ms);
    }
}

std::atomic<bool> is_ending = false;

// A second Ctrl+C ends the process at once.
void end_after_frame(int signal_number) {
    is_ending = true;
    std::signal(signal_number, SIG_DFL);
}

void run_in_real_time(int descriptor) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::nanoseconds frame_length = std::chrono::nanoseconds(std::chrono::seconds(1)) / 60;
    std::signal(SIGINT, end_after_frame);
    std::thread([descriptor] {
        sandbox::wait_for_byte(descriptor);
        is_ending = true;
    }).detach();
    for (Clock::time_point next = Clock::now(); !is_ending; std::this_thread::sleep_until(next)) {
        sandbox::tick();
        std::fflush(stdout);
        next = std::max(next + frame_length, Clock::now());
    }
}

void run_frames(const Arguments& arguments) {
    using Clock = std::chrono::steady_clock;
    const auto loaded = Clock::now() + std::chrono::milliseconds(arguments.load_ms);
    sandbox::keep_loading(true);
    while (Clock::now() < loaded) {
        run_frame(std::max(arguments.frame_ms, 1));
    }
    sandbox::keep_loading(false);
    run_frame(arguments.frame_ms); // The last loading frame.
    if (arguments.until_descriptor >= 0) {
        run_in_real_time(arguments.until_descriptor);
        return;
    }
    for (int i = 0; i < arguments.ticks; ++i) {
        run_frame(arguments.frame_ms);
    }
}

} // namespace

int sandbox::run_command(int count, char** words) {
    Arguments arguments;
    try {
        arguments = parse_arguments(count, words);
        if (arguments.wants_help) {
            std::printf(usage, words[0], words[0]);
            return 0;
        }
        if (!arguments.version_of.empty()) {
            print_engine_version(arguments.version_of);
            return 0;
        }
        if (!arguments.profile_of.empty()) {
            print_profile(arguments.profile_of);
            return 0;
        }
        if (arguments.wants_facts) {
            sandbox::print_facts();
            return 0;
        }
        sandbox::boot(arguments.game);
        if (arguments.wait_descriptor >= 0) {
            wait_for(arguments.wait_descriptor);
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "uthunk-sandbox-%s: %s\n", sandbox::profile(), error.what());
        return exit_bad_input;
    }
    // Outside the handler: as in a game, nothing catches what is thrown through a frame.
    run_frames(arguments);
    sandbox::shut_down();
    return 0;
}

#ifndef _WIN32
int main(int count, char** words) {
    return sandbox::run_command(count, words);
}
#endif
