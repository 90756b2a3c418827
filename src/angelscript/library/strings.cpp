// FString, FName and FText, and printing. Positions count UTF-16 units, as the engine's do.

#include "engine/strings.hpp"
#include "angelscript/compiler/program.hpp"
#include "angelscript/compiler/references.hpp"
#include "engine/arrays.hpp"
#include "engine/names.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::TArray;
using Wide = std::u16string_view;

constexpr std::size_t max_string_size = std::size_t{1} << 26;

void check_size(std::size_t letters) {
    if (letters > max_string_size) {
        fail("a string cannot have {} letters: the limit is {}", letters, max_string_size);
    }
}

Wide wide(const std::byte* string) {
    const auto header = engine::load<TArray>(string);
    return header.count > 0 ? Wide(reinterpret_cast<const char16_t*>(header.data),
                                   static_cast<std::size_t>(header.count) - 1)
                            : Wide();
}

TArray make_wide(Wide first, Wide second = {}) {
    TArray made;
    if (const std::size_t length = first.size() + second.size(); length != 0) {
        check_size(length);
        auto* letters =
            reinterpret_cast<char16_t*>(engine::append_zeroed(&made, length + 1, sizeof(char16_t), 0));
        std::ranges::copy(second, std::ranges::copy(first, letters).out);
    }
    return made;
}

void append(const NativeCall& call, Wide more) {
    const TArray made = make_wide(wide(call.self()), more);
    engine::free_array(call.self());
    engine::store(call.self(), 0, made);
    call.give(call.self());
}

// Any value as a string, for as long as `action` runs.
template <class Action>
void with_text(const ValueType& type, const std::byte* value, Action action) {
    TArray string;
    engine::make_string(&string, format_value(type, value));
    const std::unique_ptr<TArray, void (*)(void*)> owner(&string, engine::free_array);
    action(wide(reinterpret_cast<const std::byte*>(&string)));
}

std::u16string in_case(Wide text, char16_t from, char16_t to) {
    std::u16string changed(text);
    for (char16_t& letter : changed) {
        letter = letter >= from && letter < from + 26 ? static_cast<char16_t>(letter - from + to) : letter;
    }
    return changed;
}

// The string and the first argument, folded if the ESearchCase at that index says so.
std::pair<std::u16string, std::u16string> operands(const NativeCall& call, unsigned search_case = 1) {
    const char16_t to = call.value<int>(search_case) != 0 ? u'a' : u'A';
    return {in_case(wide(call.self()), u'A', to), in_case(wide(call.reference(0)), u'A', to)};
}

std::size_t clamped(const NativeCall& call, unsigned index) {
    return std::min(static_cast<std::size_t>(std::max(call.value<int>(index), 0)), wide(call.self()).size());
}

void replace(const NativeCall& call) {
    const auto [text, wanted] = operands(call, 2);
    const Wide original = wide(call.self());
    std::u16string made;
    std::size_t done = 0;
    for (std::size_t at = 0; !wanted.empty() && (at = text.find(wanted, done)) != Wide::npos;
         done = at + wanted.size()) {
        made.append(original.substr(done, at - done)).append(wide(call.reference(1)));
        check_size(made.size());
    }
    call.give(make_wide(made, original.substr(done)));
}

void trim(const NativeCall& call) {
    constexpr Wide blanks = u" \t\r\n";
    Wide text = wide(call.self());
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    call.give(make_wide(text.substr(0, text.find_last_not_of(blanks) + 1)));
}

void split(const NativeCall& call) {
    const std::u16string text(wide(call.self()));
    const std::u16string separator(wide(call.reference(1)));
    std::byte* list = call.reference(0);
    disturb_loops(list, 1);
    destroy(call.data_as<ValueType>(), list);
    for (std::size_t done = 0; !text.empty() && done <= text.size();) {
        const std::size_t end =
            separator.empty() ? text.size() : std::min(text.find(separator, done), text.size());
        if (end != done || !call.value<bool>(2)) {
            std::byte* part = engine::append_zeroed(list, 1, sizeof(TArray), 0);
            engine::store(part, 0, make_wide(Wide(text).substr(done, end - done)));
        }
        done = end + std::max<std::size_t>(separator.size(), 1);
    }
    call.give(engine::load<TArray>(list).count);
}

void register_string(Program& program, const ValueType& type) {
    const auto add = [&](std::string_view declaration, Native run) {
        program.registry.method(type, declaration, run, &program.types.get("UObject"));
    };
    add("FString opAdd(const FString&in Other) const",
        [](const NativeCall& call) { call.give(make_wide(wide(call.self()), wide(call.reference(0)))); });
    add("FString opAdd(const ?&in Other) const", [](const NativeCall& call) {
        with_text(call.type_of(0), call.reference(0),
                  [&](Wide text) { call.give(make_wide(wide(call.self()), text)); });
    });
    add("FString& opAddAssign(const FString&in Other)",
        [](const NativeCall& call) { append(call, wide(call.reference(0))); });
    add("FString& opAddAssign(const ?&in Other)", [](const NativeCall& call) {
        with_text(call.type_of(0), call.reference(0), [&](Wide text) { append(call, text); });
    });
    // `?` would raise for a null object.
    add("FString opAdd(const UObject Other) const", [](const NativeCall& call) {
        with_text(call.data_as<ValueType>(), call.argument(0),
                  [&](Wide text) { call.give(make_wide(wide(call.self()), text)); });
    });
    add("FString& opAddAssign(const UObject Other)", [](const NativeCall& call) {
        with_text(call.data_as<ValueType>(), call.argument(0), [&](Wide text) { append(call, text); });
    });
    add("uint16 opIndex(int Index) const", [](const NativeCall& call) {
        if (call.value<std::uint32_t>(0) >= wide(call.self()).size()) {
            fail("index {} is outside a string of {}", call.value<int>(0), wide(call.self()).size());
        }
        call.give(wide(call.self())[call.value<std::uint32_t>(0)]);
    });
    add("FString& Append(const FString&in Other)",
        [](const NativeCall& call) { append(call, wide(call.reference(0))); });
    add("int opCmp(const FString&in Other) const", [](const NativeCall& call) {
        call.give(
            in_case(wide(call.self()), u'A', u'a').compare(in_case(wide(call.reference(0)), u'A', u'a')));
    });
    add("int Len() const",
        [](const NativeCall& call) { call.give(static_cast<int>(wide(call.self()).size())); });
    add("bool IsEmpty() const", [](const NativeCall& call) { call.give(wide(call.self()).empty()); });
    add("void Empty()", [](const NativeCall& call) { engine::free_array(call.self()); });
    add("bool Equals(const FString&in Other, ESearchCase SearchCase = ESearchCase::CaseSensitive) const",
        [](const NativeCall& call) { call.give(operands(call).first == operands(call).second); });
    add("bool Contains(const FString&in Part, ESearchCase SearchCase = ESearchCase::IgnoreCase) const",
        [](const NativeCall& call) {
            call.give(operands(call).first.find(operands(call).second) != Wide::npos);
        });
    add("bool StartsWith(const FString&in Part, ESearchCase SearchCase = ESearchCase::IgnoreCase) const",
        [](const NativeCall& call) { call.give(operands(call).first.starts_with(operands(call).second)); });
    add("bool EndsWith(const FString&in Part, ESearchCase SearchCase = ESearchCase::IgnoreCase) const",
        [](const NativeCall& call) { call.give(operands(call).first.ends_with(operands(call).second)); });
    add("int Find(const FString&in Part, ESearchCase SearchCase = ESearchCase::IgnoreCase) const",
        [](const NativeCall& call) {
            call.give(static_cast<int>(operands(call).first.find(operands(call).second)));
        });
    add("FString Replace(const FString&in From, const FString&in To, ESearchCase SearchCase = "
        "ESearchCase::IgnoreCase) const",
        replace);
    add("FString Left(int Count) const",
        [](const NativeCall& call) { call.give(make_wide(wide(call.self()).substr(0, clamped(call, 0)))); });
    add("FString Right(int Count) const", [](const NativeCall& call) {
        call.give(make_wide(wide(call.self()).substr(wide(call.self()).size() - clamped(call, 0))));
    });
    add("FString Mid(int Start, int Count = 2147483647) const", [](const NativeCall& call) {
        call.give(make_wide(wide(call.self()).substr(clamped(call, 0), clamped(call, 1))));
    });
    add("FString ToUpper() const",
        [](const NativeCall& call) { call.give(make_wide(in_case(wide(call.self()), u'a', u'A'))); });
    add("FString ToLower() const",
        [](const NativeCall& call) { call.give(make_wide(in_case(wide(call.self()), u'A', u'a'))); });
    add("FString TrimStartAndEnd() const", trim);
    if (program.vocabulary.words.contains("ParseIntoArray")) {
        const ValueType& list = program.types.get(TypeName{"TArray", {{"FString"}}});
        program.registry.method(
            type,
            fmt::format(
                "int ParseIntoArray({}& Parts, const FString&in Separator, bool bCullEmpty = true) const",
                list.name),
            split, &list);
    }
}

void to_string(const NativeCall& call) {
    call.give_text(format_value(call.type, call.self()));
}

void register_name(Registry& registry, const ValueType& type) {
    registry.constructor(type, "(const FString&in Text)", [](const NativeCall& call) {
        engine::store_name(call.self(), engine::make_name(call.text(0)));
    });
    registry.method(type, "FString ToString() const", to_string);
    registry.method(type, "FString opImplConv() const", to_string);
    // Without this the string would become a name, which the engine never forgets.
    registry.method(type, "bool opEquals(const FString&in Text) const", [](const NativeCall& call) {
        call.give(engine::name_equals(engine::load_name(call.self()),
                                      call.text(0).empty() ? "None" : call.text(0)));
    });
    registry.method(type, "bool IsNone() const", [](const NativeCall& call) {
        call.give(engine::load_name(call.self()) == engine::FName());
    });
}

void give_ftext(const NativeCall& call, std::string_view content) {
    alignas(16) std::array<std::byte, 64> text{};
    construct_blank(call.type, text.data());
    engine::assign_text(text.data(), content);
    std::memcpy(call.result(), text.data(), call.type.size);
}

constexpr int max_format_values = 6;

// "{0}" stands for the argument after the pattern.
std::string filled_in(const NativeCall& call, std::string_view pattern) {
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const auto index = static_cast<unsigned>(at + 2 < pattern.size() ? pattern[at + 1] - '0' : 9) + 1;
        const bool is_field = pattern[at] == '{' && index <= max_format_values && index > 0 &&
                              pattern[at + 2] == '}' && call.argument(index) != nullptr;
        text +=
            is_field ? format_value(call.type_of(index), call.reference(index)) : std::string(1, pattern[at]);
        at += is_field ? 2 : 0;
    }
    return text;
}

void register_text(Registry& registry, const ValueType& type) {
    registry.function("FText", type, "FText FromString(const FString&in Text)",
                      [](const NativeCall& call) { give_ftext(call, call.text(0)); });
    registry.method(type, "FString ToString() const", to_string);
    registry.method(type, "bool IsEmpty() const",
                    [](const NativeCall& call) { call.give(format_value(call.type, call.self()).empty()); });
}

template <base::Level level>
void print(const NativeCall& call) {
    call.data_as<Host>().print(level, call.text(0));
}

} // namespace

void register_strings(Program& program) {
    Registry& registry = program.registry;
    const ValueType& string = program.types.get("FString");
    register_string(program, string);
    register_name(registry, program.types.get("FName"));
    register_text(registry, program.types.get("FText"));
    const Host* host = &program.mod.host;
    registry.function("", string, "void Print(const FString&in Text, double Duration = 5)",
                      print<base::Level::info>, host);
    registry.function("", string, "void Log(const FString&in Text)", print<base::Level::info>, host);
    registry.function("", string, "void Warning(const FString&in Text)", print<base::Level::warning>, host);
    registry.function("", string, "void Error(const FString&in Text)", print<base::Level::error>, host);
    registry.function("", string, "void Throw(const FString&in Text)",
                      [](const NativeCall& call) { throw Error(call.text(0)); });
    registry.function(
        "", string, "void __Ensure(const FString&in Text, bool bAlways)",
        [](const NativeCall& call) {
            Mod& mod = call.data_as<Mod>();
            if (const std::string place = running_line();
                mod.failed_ensures.insert(place).second || call.value<bool>(1)) {
                mod.host.print(base::Level::error, fmt::format("{}: {}", place, call.text(0)));
            }
        },
        &program.mod);
    registry.function("", string, "double __ToNumber(const FString&in Text)",
                      [](const NativeCall& call) { call.give(std::strtod(call.text(0).c_str(), nullptr)); });
    std::string values;
    for (int count = 1; count <= max_format_values; ++count) {
        values += fmt::format(", const ?&in Value{}", count - 1);
        registry.fallback("FString", string,
                          fmt::format("FString Format(const FString&in Pattern{})", values),
                          [](const NativeCall& call) { call.give_text(filled_in(call, call.text(0))); });
        registry.fallback("FText", program.types.get("FText"),
                          fmt::format("FText Format(const FText&in Pattern{})", values),
                          [](const NativeCall& call) {
                              give_ftext(call, filled_in(call, format_value(call.type, call.reference(0))));
                          });
    }
}

} // namespace uthunk::angelscript
