// Loading objects, and the rows of data tables.

#include "angelscript/compiler/program.hpp"
#include "angelscript/library/calls.hpp"
#include "engine/arrays.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "plan/describe.hpp"
#include "plan/references.hpp"

namespace uthunk::angelscript {
namespace {

// `Asset("/Game/Icon")` becomes whatever class is asked for.
void convert_asset(const NativeCall& call) {
    const auto asset = engine::load<engine::Object>(call.self());
    const ValueType& wanted = call.type_of(0);
    if (wanted.form != Form::object || (asset && !asset.type().derives_from(class_of(wanted)))) {
        fail("{} is no {}", asset ? asset.full_name() : "an asset", wanted.shown);
    }
    engine::store(call.reference(0), 0, asset);
}

// Reflection does not describe the table's TMap<FName, uint8*>, which follows its RowStruct.
class TableRows {
public:
    TableRows(engine::Object table, const ValueType& wanted) {
        constexpr int bit_count_offset = 0x28;
        std::byte* member = engine::find_object_member(table, "RowStruct");
        const engine::Struct held(member != nullptr ? engine::load<engine::Object>(member)
                                                    : engine::Object());
        if (!held || !wanted.reflected || wanted.is_scalar() ||
            !held.derives_from(engine::Struct(wanted.reflected))) {
            fail("the rows of {} are {}, and not {}", table.name(), held ? script_name(held) : "unknown",
                 wanted.shown);
        }
        map_ = member + sizeof(void*);
        const auto slots = engine::load<engine::TArray>(map_);
        if (slots.count < 0 || slots.count > slots.capacity ||
            slots.count != engine::load<std::int32_t>(map_, bit_count_offset)) {
            fail("{} does not keep its rows where a stock engine does", table.full_name());
        }
    }

    [[nodiscard]] engine::Set set(const ValueType& name) const {
        return {map_, layout_, engine::Property(name.planned.property)};
    }
    [[nodiscard]] const std::byte* row(const ValueType& name, std::int32_t slot) const {
        return engine::load<const std::byte*>(set(name).element(slot), row_offset_);
    }

private:
    std::byte* map_ = nullptr;
    std::int32_t row_offset_ = (engine::layout().names.size + 7) / 8 * 8;
    engine::SetLayout layout_ =
        engine::map_layout(static_cast<std::uint32_t>(engine::layout().names.size), 4, 8, 8).second;
};

void find_row(const NativeCall& call) {
    const auto& name = call.data_as<ValueType>();
    const TableRows rows(call.self_object(), call.type_of(1));
    const std::int32_t slot = rows.set(name).find(call.reference(0));
    const std::byte* row = slot != engine::Set::none ? rows.row(name, slot) : nullptr;
    if (row != nullptr) {
        assign(call.type_of(1), call.reference(1), row);
    }
    call.give(row != nullptr);
}

void list_rows(const NativeCall& call) {
    const auto& name = call.data_as<ValueType>();
    const ValueType& list = call.type_of(0);
    if (list.form != Form::array) {
        fail("GetAllRows needs an array, and was given a {}", list.shown);
    }
    const TableRows rows(call.self_object(), *list.element);
    const engine::Set set = rows.set(name);
    engine::TArray made;
    for (auto slot = set.next_slot(0); slot != engine::Set::none; slot = set.next_slot(slot + 1)) {
        if (const std::byte* row = rows.row(name, slot)) {
            construct_copy(*list.element,
                           engine::append_zeroed(&made, 1, list.element->size, list.element->alignment), row);
        }
    }
    assign(list, call.reference(0), reinterpret_cast<std::byte*>(&made));
    destroy(list, reinterpret_cast<std::byte*>(&made));
}

} // namespace

engine::Object load_object(std::string path) {
    constexpr std::size_t longest = 1000;
    if (const std::size_t quote = path.find('\''); path.ends_with('\'') && quote + 1 < path.size()) {
        path = path.substr(quote + 1, path.size() - quote - 2);
    }
    // The engine takes some malformed names of packages for fatal.
    if (!path.starts_with('/') || path.find('/', 1) >= path.size() - 1 ||
        path.find("//") != std::string::npos || path.size() > longest) {
        return {};
    }
    path += path.find('.') == std::string::npos ? "." + path.substr(path.rfind('/') + 1) : "";
    if (const engine::Object found = engine::find_object(path); found && !found.is_loading()) {
        return found;
    }
    return Call("/Script/Engine.KismetSystemLibrary", "LoadAsset_Blocking")
        .with("", [&](const plan::Type& type, std::byte* value) { plan::write_soft_path(type, value, path); })
        .run()
        .object();
}

void register_assets(Program& program) {
    Registry& registry = program.registry;
    const ValueType& object = program.types.get("UObject");
    registry.fallback("", object, "UObject LoadObject(const UObject Outer, const FString&in Name)",
                      [](const NativeCall& call) { call.give(load_object(call.text(1))); });
    if (program.vocabulary.called.contains("Asset")) {
        const ValueType& asset = registry.hidden_type("__Asset", sizeof(void*), true);
        registry.method(asset, "void opImplCast(?&out Object) const", convert_asset);
        registry.fallback("", asset, "$T Asset(const FString&in Path)",
                          [](const NativeCall& call) { call.give(load_object(call.text(0))); });
    }
}

void register_data_table(Program& program, const ValueType& type) {
    const ValueType* name = &program.types.get("FName");
    program.registry.method(type, "bool FindRow(const FName&in RowName, ?& OutRow) const", find_row, name);
    program.registry.method(type, "void GetAllRows(?& OutRows) const", list_rows, name);
}

} // namespace uthunk::angelscript
