#include "tools/control/protocol.hpp"

#include "base/log.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <array>
#include <fstream>
#include <random>
#include <utility>

namespace uthunk::control {
namespace {

constexpr int deepest_message = 16;

void check_size(const rapidjson::Value& value, int depth, std::size_t most_values, std::size_t& values) {
    if (depth > deepest_message || ++values > most_values) {
        fail("a message may nest {} deep, and have {} values", deepest_message, most_values);
    }
    if (value.IsArray()) {
        for (const rapidjson::Value& element : value.GetArray()) {
            check_size(element, depth + 1, most_values, values);
        }
    } else if (value.IsObject()) {
        for (const auto& member : value.GetObject()) {
            check_size(member.value, depth + 1, most_values, values);
        }
    }
}

} // namespace

rapidjson::Document parse_message(std::string_view text, std::size_t most_values) {
    rapidjson::Document message;
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it passes the size
    message.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseFullPrecisionFlag>(text.data(),
                                                                                       text.size());
    if (message.HasParseError()) {
        fail("the message is not JSON at byte {}: {}", message.GetErrorOffset(),
             rapidjson::GetParseError_En(message.GetParseError()));
    }
    if (!message.IsObject()) {
        fail("the message is not a JSON object");
    }
    std::size_t values = 0;
    check_size(message, 1, most_values, values);
    return message;
}

std::string to_json(const rapidjson::Value& value) {
    rapidjson::StringBuffer buffer;
    rapidjson::Writer writer(buffer);
    value.Accept(writer);
    return {buffer.GetString(), buffer.GetSize()};
}

std::string random_token() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::optional<std::string> LineReader::next() {
    for (std::size_t searched = start_;;) {
        const std::size_t end = std::min(buffer_.find('\n', searched), buffer_.size());
        if (end - start_ > longest_) {
            fail("a message may have {} MB", longest_ >> 20);
        }
        if (end != buffer_.size()) {
            const std::size_t start = std::exchange(start_, end + 1);
            return buffer_.substr(start, end - start);
        }
        buffer_.erase(0, std::exchange(start_, 0));
        searched = buffer_.size();
        std::array<char, 16384> bytes{};
        const std::size_t count = channel_.read(bytes);
        if (count == 0) {
            return std::nullopt;
        }
        buffer_.append(bytes.data(), count);
    }
}

std::vector<std::string> read_addresses(const std::filesystem::path& file) {
    std::vector<std::string> names;
    std::ifstream stream(file);
    for (std::string name; stream >> name;) {
        names.push_back(name);
    }
    return names;
}

} // namespace uthunk::control
