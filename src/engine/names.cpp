#include "engine/names.hpp"

#include "engine/strings.hpp"
#include "os/log.hpp"

#include <algorithm>

namespace uthunk::engine {
namespace {

const std::byte* entry_of(FName name) {
    const std::uint32_t offset = name.id & ((1U << NameHeader::block_shift) - 1);
    return current().name_blocks[name.id >> NameHeader::block_shift] + offset * NameHeader::stride;
}

char lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

} // namespace

void read_name(FName name, std::string& out) {
    const std::byte* entry = entry_of(name);
    const auto header = load<NameHeader>(entry);
    const std::byte* text = entry + sizeof header;
    out.clear();
    if (header.wide()) {
        append_utf8(out, text, header.length());
    } else {
        for (const std::byte byte : std::span(text, header.length())) {
            const auto latin1 = static_cast<char16_t>(byte);
            append_utf8(out, reinterpret_cast<const std::byte*>(&latin1), 1);
        }
    }
    if (name.number != 0) {
        out += '_';
        out += std::to_string(name.number - 1);
    }
}

std::string to_string(FName name) {
    std::string text;
    read_name(name, text);
    return text;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right, {}, lower, lower);
}

bool name_equals(FName name, std::string_view text) {
    const std::byte* entry = entry_of(name);
    const auto header = load<NameHeader>(entry);
    if (text.size() < header.length()) {
        return false;
    }
    // Searches call this for every object, so the usual cases build no string.
    if (!header.wide()) {
        const std::string_view stored(reinterpret_cast<const char*>(entry + sizeof header), header.length());
        if (equal_ignoring_case(stored, text.substr(0, stored.size()))) {
            if (name.number == 0 && is_ascii(stored)) {
                return text.size() == stored.size();
            }
        } else if (is_ascii(stored)) {
            return false;
        }
    }
    return equal_ignoring_case(to_string(name), text);
}

FName make_name(std::string_view text) {
    text = text.substr(0, text.find('\0'));
    TArray string;
    FName name;
    make_string(&string, text);
    const std::int32_t length = string.count - 1;
    if (length <= max_name_length) {
        current().string_to_name(&string, &name);
    }
    free_array(&string);
    if (length > max_name_length) {
        fail("name '{}...' does not exist in the engine name table: a name has at most {} characters, not {}",
             text.substr(0, 20), max_name_length, length);
    }
    return name;
}

} // namespace uthunk::engine
