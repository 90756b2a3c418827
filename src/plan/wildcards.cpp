#include "plan/wildcards.hpp"

#include "engine/names.hpp"

#include <algorithm>
#include <array>

namespace uthunk::plan {
namespace {

struct Wildcard {
    std::string_view owner;
    std::string_view function; // empty for all of the class
};

constexpr std::array wildcards{
    Wildcard{"KismetArrayLibrary", ""},
    Wildcard{"BlueprintMapLibrary", ""},
    Wildcard{"BlueprintSetLibrary", ""},
    Wildcard{"DataTableFunctionLibrary", "GetDataTableRowFromName"},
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
};

} // namespace

bool is_wildcard(engine::Function function) {
    for (auto param = function.first_property(); param; param = param.next()) {
        if (param.is(engine::Cast::struct_property) &&
            engine::name_equals(engine::Object(param.extra<void*>()).fname(), "GenericStruct")) {
            return true;
        }
    }
    return std::ranges::any_of(wildcards, [&](const Wildcard& wildcard) {
        return engine::name_equals(function.outer().fname(), wildcard.owner) &&
               (wildcard.function.empty() || engine::name_equals(function.fname(), wildcard.function));
    });
}

} // namespace uthunk::plan
