#include "boot.hpp"
#include "schema/dump.hpp"

#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdio>
#include <cstring>
#include <getopt.h>
#include <unistd.h>

namespace {

constexpr int exit_bad_input = 2;
constexpr int max_actors = 1'000'000;

constexpr const char* usage = R"(Usage: %s [--dump F] [--actors N] [--ticks N] [--wait-fd FD]
       %s --engine-version-of F

A stand-in Unreal game: one loading frame, then N frames of 1/60 s.

  --dump F               Load the types of a .jmap or .jmap.gz reflection dump
  --actors N             Drones to spawn (10)
  --ticks N              Frames to run (60)
  --wait-fd FD           Before the loading frame, wait for a byte or the end of file on this descriptor
  --engine-version-of F  Print the dump's engine version as major.minor, and exit
)";

struct Arguments {
    sandbox::Options game;
    int ticks = 60;
    int wait_descriptor = -1;
    std::string version_of;
    bool wants_help = false;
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
    constexpr option options[] = {{"dump", required_argument, nullptr, 'd'},
                                  {"actors", required_argument, nullptr, 'a'},
                                  {"ticks", required_argument, nullptr, 't'},
                                  {"wait-fd", required_argument, nullptr, 'w'},
                                  {"engine-version-of", required_argument, nullptr, 'v'},
                                  {"help", no_argument, nullptr, 'h'},
                                  {}};
    Arguments arguments;
    for (int key = 0; (key = getopt_long(count, words, "h", options, nullptr)) != -1;) {
        switch (key) {
        case 'd':
            arguments.game.dump = parse_file("--dump", optarg);
            break;
        case 'a':
            arguments.game.actors = parse_count("--actors", optarg, max_actors);
            break;
        case 't':
            arguments.ticks = parse_count("--ticks", optarg, INT_MAX);
            break;
        case 'w':
            arguments.wait_descriptor = parse_count("--wait-fd", optarg, INT_MAX);
            break;
        case 'v':
            arguments.version_of = parse_file("--engine-version-of", optarg);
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

void wait_for(int descriptor) {
    char byte = 0;
    while (read(descriptor, &byte, 1) < 0) {
        if (errno != EINTR) {
            throw std::runtime_error("--wait-fd " + std::to_string(descriptor) + ": " + std::strerror(errno));
        }
    }
}

} // namespace

int main(int count, char** words) {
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
        sandbox::boot(arguments.game);
        if (arguments.wait_descriptor >= 0) {
            wait_for(arguments.wait_descriptor);
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "uthunk-sandbox-%s: %s\n", sandbox::profile(), error.what());
        return exit_bad_input;
    }
    // Outside the handler: as in a game, nothing catches what is thrown through a frame.
    sandbox::tick(); // The loading frame.
    for (int i = 0; i < arguments.ticks; ++i) {
        sandbox::tick();
    }
    return 0;
}
