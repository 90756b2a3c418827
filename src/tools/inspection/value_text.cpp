#include "tools/inspection/value_text.hpp"

#include "plan/containers.hpp"
#include "plan/lifetime.hpp"
#include "plan/references.hpp"
#include "plan/texts.hpp"

#include <fmt/core.h>

namespace uthunk::inspection {
namespace {

using plan::Kind;

template <class AppendOne>
void append_list(std::string& out, std::size_t count, std::size_t most, AppendOne append_one) {
    out += '{';
    for (std::size_t index = 0; index < count; ++index) {
        out += index != 0 ? ", " : "";
        if (out.size() >= most) {
            out += "...";
            break;
        }
        append_one(index);
    }
    out += '}';
}

std::string text_value(Kind kind, const std::byte* value, std::size_t room) {
    constexpr unsigned continuation_mask = 0xC0;
    constexpr unsigned continuation = 0x80;
    std::string text;
    plan::read_text(kind, value, text);
    if (text.size() <= room) {
        return quote_text(text);
    }
    while (room > 0 && (static_cast<unsigned char>(text[room]) & continuation_mask) == continuation) {
        --room;
    }
    return quote_text(std::string_view(text).substr(0, room)) + "...";
}

std::string simple_value(const plan::Type& type, const std::byte* value) {
    if (plan::is_integer(type.kind)) {
        return std::to_string(plan::read_integer(type, value));
    }
    if (plan::refers_to_object(type.kind)) {
        const engine::Object object = plan::read_object(type, value);
        return engine::object_if_any(object.address()) ? object.name() : "nil";
    }
    if (plan::is_hashed(type.kind)) {
        return fmt::format("({} entries)", plan::set_of(type, value).count());
    }
    return type.kind == Kind::boolean   ? (plan::read_bool(type, value) ? "true" : "false")
           : type.kind == Kind::float32 ? fmt::format("{}", engine::load<float>(value))
           : type.kind == Kind::float64 ? fmt::format("{}", engine::load<double>(value))
                                        : fmt::format("({})", type.name);
}

} // namespace

void append_value(std::string& out, const plan::Type& type, const std::byte* value, std::size_t most) {
    if (type.kind == Kind::structure) {
        const std::vector<plan::Field>& fields = type.structure->fields;
        append_list(out, fields.size(), most, [&](std::size_t index) {
            out += fields[index].name + " = ";
            append_value(out, fields[index].type, value + fields[index].offset, most);
        });
    } else if (plan::is_sequence(type.kind)) {
        const plan::Elements elements = plan::elements_of(type, value);
        append_list(out, elements.count, most,
                    [&](std::size_t index) { append_value(out, *type.element, elements[index], most); });
    } else {
        out += plan::is_text(type.kind) ? text_value(type.kind, value, most - std::min(most, out.size()))
                                        : simple_value(type, value);
    }
}

std::string quote_text(std::string_view text) {
    std::string literal = "\"";
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        literal += letter == '"' || letter == '\\' ? std::string{'\\', letter}
                   : letter == '\n'                ? "\\n"
                   : byte < ' ' || byte == 0x7F    ? fmt::format("\\x{:02X}", byte)
                                                   : std::string(1, letter);
    }
    return literal + '"';
}

} // namespace uthunk::inspection
