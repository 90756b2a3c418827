#include "tools/inspection/disassembler.hpp"

#include "base/log.hpp"
#include "engine/instances.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "engine/strings.hpp"
#include "engine/ue3/bytecode.hpp"
#include "os/memory.hpp"
#include "plan/describe.hpp"
#include "plan/print.hpp"
#include "tools/inspection/opcodes.hpp"
#include "tools/inspection/value_text.hpp"

#include <charconv>
#include <map>

namespace uthunk::inspection {
namespace {

constexpr std::uint8_t member_opcode = 0x01;
constexpr std::uint8_t case_opcode = 0x0A;
constexpr std::uint8_t text_opcode = 0x29;
constexpr std::uint8_t end_of_script = 0x53;
constexpr std::uint8_t choice_opcode = 0x69;
constexpr int deepest_expression = 200;

template <class Number>
std::string float_text(Number number) {
    const std::string text = fmt::format("{}", number);
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

class ScriptReader {
public:
    explicit ScriptReader(engine::TArray script)
        : code_(script.data, static_cast<std::size_t>(script.count)) {}

    [[nodiscard]] std::size_t position() const { return position_; }
    [[nodiscard]] bool has_ended() const { return position_ == code_.size() || next_is(end_of_script); }

    // Throws where it cannot go on.
    std::string expression(bool is_in_context = false) {
        if (++depth_ > deepest_expression) {
            fail("its expressions nest more than {} deep", deepest_expression);
        }
        const auto opcode = take<std::uint8_t>();
        const bool is_native =
            is_ue3_ && opcode >= static_cast<std::uint8_t>(engine::ue3::Op::extended_native);
        const std::string_view pattern = is_native ? "" : pattern_of(opcode);
        std::string text = is_native         ? native_call(opcode)
                           : pattern == "%!" ? special(opcode, is_in_context)
                                             : follow(pattern);
        --depth_;
        return text;
    }

private:
    [[nodiscard]] bool next_is(std::uint8_t opcode) const {
        return position_ < code_.size() && code_[position_] == std::byte{opcode};
    }

    const std::byte* skip(std::size_t size) {
        if (size > code_.size() - position_) {
            fail("the script ends within this statement");
        }
        return code_.data() + std::exchange(position_, position_ + size);
    }

    template <class T>
    T take() {
        return engine::load<T>(skip(sizeof(T)));
    }

    [[nodiscard]] std::string_view pattern_of(std::uint8_t opcode) const {
        for (const auto table : {shared_opcodes(), is_ue3_ ? unrealscript_opcodes() : blueprint_opcodes()}) {
            if (const auto found = std::ranges::find(table, opcode, &Opcode::number); found != table.end()) {
                return found->pattern;
            }
        }
        fail("the opcode 0x{:02X} at 0x{:04X} is not known", opcode, position_ - 1);
    }

    std::string follow(std::string_view pattern) {
        std::string text;
        std::string held;
        for (std::size_t index = 0; index < pattern.size(); ++index) {
            if (pattern[index] != '%') {
                text += pattern[index];
            } else if (const char letter = pattern[++index]; letter == '(' || letter == ')') {
                text.swap(held);
            } else if (letter == '^') {
                text += held;
            } else if (letter == 'l' || letter == 'm') {
                std::uint8_t end = 0;
                std::from_chars(&pattern[index + 1], &pattern[index + 1] + 2, end, 16);
                text += list(end, letter == 'm');
                index += 2;
            } else {
                text += operand(letter);
            }
        }
        return text;
    }

    std::string operand(char letter) {
        switch (letter) {
        case 'e':
            return expression();
        case 'p':
            return property_name(take<std::uintptr_t>());
        case 'o':
        case 'O':
        case 'f':
            return object_name(take<const void*>(), letter);
        case 'n':
            return name();
        case 'q':
            return "name(" + quote_text(name()) + ")";
        case 'j':
            return fmt::format("0x{:04X}", is_ue3_ ? take<std::uint16_t>() : take<std::uint32_t>());
        case 's':
            return terminated_text<std::uint8_t>();
        case 'w':
            return terminated_text<char16_t>();
        case 'b':
            return std::to_string(take<std::uint8_t>());
        case 'i':
            return std::to_string(take<std::int32_t>());
        case 'I':
            return std::to_string(take<std::int64_t>());
        case 'U':
            return std::to_string(take<std::uint64_t>());
        case 'r':
            return float_text(take<float>());
        case 'd':
            return float_text(take<double>());
        case 'R':
            return operand(engine::layout().major >= 5 ? 'd' : 'r');
        default:
            skip(static_cast<std::size_t>(letter - '0'));
            return "";
        }
    }

    std::string list(std::uint8_t end, bool has_pairs) {
        std::string text;
        for (std::size_t count = 0; !next_is(end); ++count) {
            text += count == 0 ? "" : has_pairs && count % 2 == 1 ? ": " : ", ";
            text += expression();
        }
        skip(1);
        return text;
    }

    template <class Unit>
    std::string terminated_text() {
        std::string text;
        for (char16_t unit = 0; (unit = take<Unit>()) != 0;) {
            text.append(reinterpret_cast<const char*>(&unit), sizeof unit);
        }
        std::string utf8;
        engine::append_utf8(utf8, reinterpret_cast<const std::byte*>(text.data()), text.size() / 2);
        return quote_text(utf8);
    }

    static std::string checked_name(engine::FName name) {
        if (!engine::is_readable(name)) {
            fail("an operand is not the name that its opcode should have");
        }
        return engine::to_string(name);
    }

    // From UE4 on it has both ids in every build, and the second is the spelling's.
    std::string name() {
        const auto id = take<std::uint32_t>();
        const std::uint32_t spelling = is_ue3_ ? id : take<std::uint32_t>();
        return checked_name({engine::layout().names.preserves_case() ? spelling : id, take<std::uint32_t>()});
    }

    static std::string property_name(std::uintptr_t property) {
        std::array<std::byte, 12> name{};
        if (!os::try_read(property + static_cast<unsigned>(engine::layout().property.name), name.data(),
                          name.size())) {
            fail("an operand is not the property that its opcode should have");
        }
        return checked_name(engine::load_name(name.data()));
    }

    static std::string object_name(const void* address, char form) {
        const engine::Object object = engine::object_if_any(address);
        if (!object && address != nullptr) {
            fail("an operand is not the object that its opcode should have");
        }
        return !object                         ? "none"
               : form == 'O'                   ? "object(" + quote_text(object.path()) + ")"
               : form == 'f' && object.outer() ? object.outer().name() + "::" + object.name()
                                               : object.name();
    }

    std::string special(std::uint8_t opcode, bool is_in_context) {
        if (opcode == member_opcode) {
            return follow(is_in_context ? "%p" : "self.%p");
        }
        if (opcode == case_opcode) {
            const auto next = take<std::uint16_t>();
            return next == UINT16_MAX ? "default"
                                      : fmt::format("case {}, else goto 0x{:04X}", expression(), next);
        }
        if (opcode == text_opcode) {
            constexpr std::array<std::string_view, 5> forms{"text()", "text(%e, %e, %e)", "text(%e)",
                                                            "text(%e)", "text(%8%e, %e)"};
            const auto form = take<std::uint8_t>();
            if (form >= forms.size()) {
                fail("the kind {} of text is not known", form);
            }
            return follow(forms.at(form));
        }
        if (opcode == choice_opcode) {
            const auto count = take<std::uint16_t>();
            std::string text = follow("%4select(%e");
            for (int choice = 0; choice < count; ++choice) {
                text += follow(", %e: %4%e");
            }
            return text + follow(", else: %e)");
        }
        const std::string object = follow(is_ue3_ ? "%e.%2%8%1" : "%e.%4%8");
        return object + expression(true);
    }

    std::string native_call(std::uint8_t opcode) {
        const auto first_extended = static_cast<unsigned>(engine::ue3::Op::extended_native);
        const unsigned index = opcode >= engine::ue3::first_native_index
                                   ? opcode
                                   : (opcode - first_extended) << 8U | take<std::uint8_t>();
        if (natives_.empty()) {
            const engine::Class all = engine::core_class("Function");
            for (engine::Object function = engine::next_instance(all, false, 0); function;
                 function = engine::next_instance(all, false, function.index() + 1)) {
                // Some games' script functions have an index too, which is no opcode.
                if ((engine::Function(function).function_flags() & engine::function_flag::native) != 0) {
                    natives_[engine::load<std::uint16_t>(function.address(),
                                                         engine::layout().function.native_index)] = function;
                }
            }
        }
        if (!natives_.contains(index)) {
            fail("no function has the native index {}", index);
        }
        return natives_[index].name() + follow("(%l16)");
    }

    std::span<const std::byte> code_;
    std::size_t position_ = 0;
    int depth_ = 0;
    bool is_ue3_ = engine::layout().major == 3;
    std::map<unsigned, engine::Object> natives_; // UE3's, by their indices
};

} // namespace

std::string disassemble(engine::Function function) {
    const auto outline = plan::outline_of(function);
    std::string text = plan::signature(*outline);
    if (outline->native || function.bytecode() == nullptr) {
        return text + (outline->native ? "\nIt is native, and has no bytecode." : "\nIt has no bytecode.");
    }
    for (const plan::Field& local : outline->locals) {
        text += fmt::format("\n        local {} {}", local.type.name, local.name);
    }
    for (ScriptReader reader(function.real_script()); !reader.has_ended();) {
        const std::size_t start = reader.position();
        try {
            const std::string statement = reader.expression();
            const std::size_t length = statement.find_last_not_of(' ') + 1;
            text +=
                fmt::format("\n0x{:04X}  {}", start, length != 0 ? statement.substr(0, length) : "nothing");
        } catch (const Error& error) {
            return text + fmt::format("\n0x{:04X}  The rest is not shown: {}.", start, error.what());
        }
    }
    return text;
}

} // namespace uthunk::inspection
