// FUnitTest. A failed assertion is noted, and the test goes on.

#include "angelscript/compiler/program.hpp"

namespace uthunk::angelscript {
namespace {

// The script's own message is the argument at that index.
void expect(const NativeCall& call, bool holds, unsigned message, std::string_view failure) {
    if (!holds) {
        const std::string note = call.text(message);
        reinterpret_cast<UnitTest*>(call.self())
            ->push_back(fmt::format("{}: {}{}{}", running_line(), failure, note.empty() ? "" : ": ", note));
    }
}

template <bool equal>
void compare_values(const NativeCall& call, const ValueType& type, const std::byte* first,
                    const std::byte* second) {
    // Unlike `==`, this minds the letter case of a string.
    const bool is_same = type.form == Form::string ? format_value(type, first) == format_value(type, second)
                                                   : identical(type, first, second);
    if (is_same != equal) {
        expect(call, false, 2,
               fmt::format("expected {}{}, got {}", equal ? "" : "other than ", format_value(type, first),
                           format_value(type, second)));
    }
}

template <bool equal>
void register_comparisons(Program& program, const ValueType& test, std::string_view name) {
    constexpr std::string_view head = "void {0}({1} Expected, {1} Actual, const FString&in Message = \"\")";
    for (const char* scalar : {"int64", "double", "UObject"}) {
        const ValueType& type = program.types.get(scalar);
        program.registry.method(
            test, fmt::format(head, name, "const " + type.name),
            [](const NativeCall& call) {
                compare_values<equal>(call, call.data_as<ValueType>(), call.argument(0), call.argument(1));
            },
            &type);
    }
    program.registry.method(test, fmt::format(head, name, "const ?&in"), [](const NativeCall& call) {
        if (&call.type_of(0) != &call.type_of(1)) {
            fail("a {} cannot be compared with a {}", call.type_of(0).shown, call.type_of(1).shown);
        }
        compare_values<equal>(call, call.type_of(0), call.reference(0), call.reference(1));
    });
}

} // namespace

void register_unit_tests(Program& program) {
    if (!program.vocabulary.words.contains("FUnitTest")) {
        return;
    }
    const ValueType& test = program.registry.opaque_type("FUnitTest");
    const auto add = [&](std::string_view head, Native run) {
        program.registry.method(test, fmt::format("void {}, const FString&in Message = \"\")", head), run);
    };
    add("AssertTrue(bool bValue",
        [](const NativeCall& call) { expect(call, call.value<bool>(0), 1, "expected true"); });
    add("AssertFalse(bool bValue",
        [](const NativeCall& call) { expect(call, !call.value<bool>(0), 1, "expected false"); });
    add("AssertNull(const UObject Object",
        [](const NativeCall& call) { expect(call, !call.object(0), 1, "expected null"); });
    add("AssertNotNull(const UObject Object", [](const NativeCall& call) {
        expect(call, bool(call.object(0)), 1, "expected an object, got null");
    });
    register_comparisons<true>(program, test, "AssertEquals");
    register_comparisons<false>(program, test, "AssertNotEquals");
}

} // namespace uthunk::angelscript
