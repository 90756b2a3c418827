#include "plan/wildcards.hpp"

#include "base/letter_case.hpp"
#include "engine/discovery/tracer.hpp"
#include "engine/names.hpp"

#include <algorithm>
#include <array>

namespace uthunk::plan {
namespace {

struct Wildcard {
    std::string_view owner;
    std::string_view prefix; // of the functions' names
};

// The engine's own, and those of its plug-ins.
constexpr std::array known_wildcards{
    Wildcard{"KismetArrayLibrary", "Array_"},
    Wildcard{"KismetArrayLibrary", "SetArrayPropertyByName"},
    Wildcard{"BlueprintMapLibrary", ""},
    Wildcard{"BlueprintSetLibrary", ""},
    Wildcard{"BlueprintTypeConversions", ""},
    Wildcard{"DataTableFunctionLibrary", "GetDataTableRowFromName"},
    Wildcard{"FieldNotificationLibrary", "SetPropertyValueAndBroadcast"},
    Wildcard{"KismetSystemLibrary", "SetStructurePropertyByName"},
    Wildcard{"KismetSystemLibrary", "SetCollisionProfileNameProperty"},
    Wildcard{"KismetSystemLibrary", "GetEditorProperty"},
    Wildcard{"KismetSystemLibrary", "SetEditorProperty"},
    Wildcard{"KismetTextLibrary", "Conv_NumericPropertyToText"},
    Wildcard{"BlueprintInstancedStructLibrary", "MakeInstancedStruct"},
    Wildcard{"BlueprintInstancedStructLibrary", "GetInstancedStructValue"},
    Wildcard{"BlueprintInstancedStructLibrary", "SetInstancedStructValue"},
    Wildcard{"StructUtilsFunctionLibrary", "MakeInstancedStruct"},
    Wildcard{"StructUtilsFunctionLibrary", "GetInstancedStructValue"},
    Wildcard{"StructUtilsFunctionLibrary", "SetInstancedStructValue"},
    Wildcard{"JsonBlueprintFunctionLibrary", "GetField"},
    Wildcard{"JsonBlueprintFunctionLibrary", "SetField"},
    Wildcard{"JsonBlueprintFunctionLibrary", "StructToJsonString"},
};

// The last word of a placeholder's name. An ordinary int has none of the first. With one of the second it is
// seldom passed as `const int&`.
constexpr auto words_of_no_number = std::to_array<std::string_view>({"struct", "structure", "wildcard"});
constexpr auto words_of_any_value =
    std::to_array<std::string_view>({"value", "item", "element", "data", "property", "variable", "input",
                                     "param", "parameter", "argument", "row", "payload", "message"});

bool is_known_wildcard(engine::Function function) {
    return std::ranges::any_of(known_wildcards, [&](const Wildcard& wildcard) {
        return engine::name_equals(function.outer().fname(), wildcard.owner) &&
               base::equal_ignoring_case(function.name().substr(0, wildcard.prefix.size()), wildcard.prefix);
    });
}

bool is_plain_int(const Type& type) {
    return type.kind == Kind::signed_integer && type.name == "int";
}

// The header tool needs some type for a placeholder, and these are the customary ones.
bool may_be_placeholder(const Param& param) {
    const Type& type = param.type;
    return is_plain_int(is_container(type.kind) ? *type.element : type) ||
           (type.kind == Kind::object && (type.name == "Property" || type.name == "Struct"));
}

bool looks_like_placeholder(const Param& param) {
    const std::size_t start = param.name.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const std::string word = base::lower_case(param.name.substr(start != std::string::npos ? start : 0));
    return is_plain_int(param.type) && (std::ranges::count(words_of_no_number, word) != 0 ||
                                        (param.direction == Direction::const_reference &&
                                         std::ranges::count(words_of_any_value, word) != 0));
}

enum class Stepping : std::uint8_t { as_declared, by_property, unseen };

// A wildcard learns its argument's type from FFrame::MostRecentProperty, which generated code never reads.
Stepping stepping_of(engine::Exec exec) {
    using engine::discovery::Trace;
    static const auto& image = *new engine::discovery::Image;
    const engine::Layout::Frame& frame = engine::layout().frame;
    const Trace trace = trace_function(image, reinterpret_cast<engine::discovery::Address>(exec), {});
    const auto recent_property = Trace::argument(1).plus(frame.recent_address - std::int64_t{sizeof(void*)});
    if (std::ranges::count(trace.reads, recent_property) != 0) {
        return Stepping::by_property;
    }
    // One that skips the end of its arguments itself has not left the stepping to other code.
    return std::ranges::count(trace.stores, Trace::argument(1).plus(frame.code), &Trace::Store::address) != 0
               ? Stepping::as_declared
               : Stepping::unseen;
}

} // namespace

bool is_wildcard(engine::Function function, const Function& plan) {
    // A function that a mod is making has no exec function yet.
    if (!plan.native || function.exec() == nullptr) {
        return false;
    }
    const auto is_generic_struct = [](const Param& param) {
        return param.type.kind == Kind::structure &&
               base::equal_ignoring_case(param.type.name, "GenericStruct");
    };
    if (is_known_wildcard(function) || std::ranges::any_of(plan.params, is_generic_struct)) {
        return true;
    }
    if (std::ranges::none_of(plan.params, may_be_placeholder)) {
        return false;
    }
    const Stepping stepping = stepping_of(function.exec());
    return stepping == Stepping::by_property ||
           (stepping == Stepping::unseen && std::ranges::any_of(plan.params, looks_like_placeholder));
}

} // namespace uthunk::plan
