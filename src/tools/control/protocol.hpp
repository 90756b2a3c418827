#pragma once

// How `uthunk attach`, `inspect` and `debug` talk to a game. Each message is one line of JSON:
//
//   a request   {"id": 1, "do": "evaluate", "with": {"code": "6 * 7"}}
//   its answer  {"id": 1, "result": ...} or {"id": 1, "error": "..."}
//   an event    {"event": "stopped", "body": {...}}

#include "os/channel.hpp"

#include <rapidjson/document.h>

#include <filesystem>
#include <vector>

namespace uthunk::control {

// It lies in the root, and has the channel's name.
inline constexpr const char* address_file = "uthunk-control.txt";

// Such a file has a line for each game that runs from its folder, the latest first.
std::vector<std::string> read_addresses(const std::filesystem::path& file);

inline constexpr std::size_t longest_request = std::size_t{1} << 20;
inline constexpr std::size_t most_values_in_request = 10'000;
inline constexpr std::size_t longest_answer = std::size_t{32} << 20;

// Throws, with the cause, unless it is a JSON object that nests up to 16 deep and has up to that many values.
rapidjson::Document parse_message(std::string_view text, std::size_t most_values);
std::string to_json(const rapidjson::Value& value);

// 128 bits from the system, in hexadecimal.
std::string random_token();

class LineReader {
public:
    LineReader(const os::Channel& channel, std::size_t longest) : channel_(channel), longest_(longest) {}

    // Nothing at the end. Throws once a line is too long.
    std::optional<std::string> next();

private:
    const os::Channel& channel_;
    std::size_t longest_;
    std::string buffer_;
    std::size_t start_ = 0; // of what has not been returned
};

} // namespace uthunk::control
