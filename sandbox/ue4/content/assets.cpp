// Loading assets as shipped games offer it, and data tables.
#include "ue4/engine/assets.hpp"

#include "common/schema/unicode.hpp"
#include "ue4/content/natives.hpp"
#include "ue4/engine/data_tables.hpp"
#include "ue4/engine/exec.hpp"
#include "ue4/engine/reflection.hpp"

#include <cstdio>

namespace sandbox {
namespace {

Immortal<std::string> project_folder;

void fill_items(UObject* table) {
    auto* row_struct = require<UScriptStruct>("/Script/Sandbox.SandboxOwning");
    member_of(table, "RowStruct").set_object(row_struct);
    for (const auto& [name, title] : {std::pair{"Sword", "Iron sword"}, {"Shield", "Oak shield"}}) {
        if (Bytes row = add_row(table, make_name(name))) {
            member_in(row_struct, row, "Title").set_text(title);
        }
    }
}

void convert_path(Call call) {
    call.result.set_text(call[0].text());
}

void load_blocking(Call call) {
    call.result.set_object(load_object(call[0].text()));
}

void declare_loading(Declarer& declare) {
    constexpr bool has_loads = stock::engine.at_least(4, 22);
    constexpr std::uint32_t converter = static_getter | FUNC_HasDefaults;
    declare.reopen("SoftObjectPath");
    declare.add_struct("SoftClassPath", automatic, 8, STRUCT_Native | STRUCT_ZeroConstructor,
                       "SoftObjectPath");
    declare.reopen("KismetSystemLibrary");
    declare_natives(
        declare,
        {
            {"MakeSoftObjectPath", converter, "Str PathString -> SoftObjectPath", convert_path},
            {"MakeSoftClassPath", converter, "Str PathString -> SoftClassPath", convert_path, has_loads},
            {"Conv_SoftObjPathToSoftObjRef", converter,
             "in SoftObjectPath SoftObjectPath -> SoftObject<Object>", convert_path, has_loads},
            {"Conv_SoftClassPathToSoftClassRef", converter,
             "in SoftClassPath SoftClassPath -> SoftClass<Object>", convert_path, has_loads},
            {"LoadAsset_Blocking", static_callable, "SoftObject<Object> Asset -> Object*", load_blocking,
             has_loads},
            {"LoadClassAsset_Blocking", static_callable, "SoftClass<Object> AssetClass -> Class<Object>",
             load_blocking, has_loads},
            {"GetProjectDirectory", static_getter, "-> Str",
             [](Call call) { call.result.set_text(project_folder.value); }},
            {"GetProjectContentDirectory", static_getter, "-> Str",
             [](Call call) { call.result.set_text(project_folder.value + "Content/"); }},
        });
}

void get_asset(Call call) {
    const Place data = call[0];
    call.result.set_object(load_object(data["ObjectPath"].is(Kind::Name)
                                           ? data["ObjectPath"].text()
                                           : data["PackageName"].text() + '.' + data["AssetName"].text()));
}

UClass* registry_class() {
    return require<UClass>("/Script/AssetRegistry.AssetRegistryImpl");
}

void declare_asset_registry(Declarer& declare) {
    declare.package("/Script/AssetRegistry");
    if (stock::engine.at_least(4, 26)) {
        declare.reopen("Object");
    }
    declare.add_struct("AssetData", automatic, 8, STRUCT_Native);
    declare.members(
        stock::engine.at_least(5, 1)
            ? "Name PackageName, Name PackagePath, Name AssetName, Name AssetClass, TopLevelAssetPath "
              "AssetClassPath"
            : "Name ObjectPath, Name PackageName, Name PackagePath, Name AssetName, Name AssetClass",
        CPF_BlueprintVisible | CPF_BlueprintReadOnly | CPF_Transient);
    declare.reopen("/Script/AssetRegistry");
    declare.add_class("AssetRegistry", "Interface").flags |= CLASS_Interface | CLASS_Abstract;
    declare.add_class("AssetRegistryImpl", "Object", sizeof(UObject) + 8);
    declare.add_class("AssetRegistryHelpers", "Object");
    declare_natives(
        declare,
        {
            {"GetAsset", static_getter | FUNC_HasDefaults, "in AssetData InAssetData -> Object*", get_asset},
            {"GetAssetRegistry", static_getter, "-> Interface<AssetRegistry>",
             [](Call call) { call.result.set_object(default_object(registry_class())); }},
        });
}

void get_row_names(Call call) {
    call[1].clear();
    for (const Row& row : rows_of(call[0].object())) {
        if (const Place name = call[1].append(); name.is(Kind::Name)) {
            *at<FName>(name.address, 0) = row.name;
        }
    }
}

std::string export_cell(Place cell) {
    if (cell.is(Kind::Bool)) {
        return cell.flag() ? "True" : "False";
    }
    if (is_number_like(kind_of(cell.property))) {
        char digits[400];
        std::snprintf(digits, sizeof digits, cell.is(Kind::Float) || cell.is(Kind::Double) ? "%f" : "%.0f",
                      cell.number());
        return digits;
    }
    if (cell.is(Kind::Object) || cell.is(Kind::Class)) {
        return cell.object() != nullptr ? to_utf8(path_of(cell.object()).view()) : "None";
    }
    return cell.text();
}

void get_column(Call call) {
    const UObject* table = call[0].object();
    for (const Row& row : rows_of(table)) {
        if (const Place cell = member_in(row_struct_of(table), row.value, call[1].text());
            cell.property != nullptr) {
            call.result.append().set_text(export_cell(cell));
        }
    }
}

// A wildcard: OutRow is declared as a TableRowBase, and takes a variable of the table's own struct.
void exec_get_row(UObject* /*context*/, FFrame& stack, void* result) {
    UObject* table = nullptr;
    FName name;
    stack.StepCompiledIn(static_cast<void*>(&table));
    stack.StepCompiledIn(&name);
    stack.MostRecentProperty = nullptr;
    stack.MostRecentPropertyAddress = nullptr;
    stack.StepCompiledIn(nullptr);
    const Place out{stack.MostRecentProperty, stack.MostRecentPropertyAddress};
    stack.finish_parameters();
    const Bytes row =
        out.is(Kind::Struct) && out.address != nullptr && struct_of(out.property) == row_struct_of(table)
            ? find_row(table, name)
            : nullptr;
    if (row != nullptr) {
        out.property->copy(out.address, row, 1);
    }
    *static_cast<bool*>(result) = row != nullptr;
}

void declare_tables(Declarer& declare) {
    constexpr bool is_const = stock::major == 5;
    declare.reopen("Actor");
    declare.add_class("DataAsset", "Object", sizeof(UObject) + 8).flags |= CLASS_Abstract;
    declare.add_struct("TableRowBase", 8, 8, STRUCT_Native);
    declare.add_class("DataTable", "Object", sizeof(UObject) + 136).code = erased(construct_data_table);
    declare.member("ScriptStruct* RowStruct", sizeof(UObject), CPF_Edit | object_ptr);
    declare.add_class("DataTableFunctionLibrary", "BlueprintFunctionLibrary");
    declare.function("GetDataTableRowFromName", static_callable | exported,
                     "DataTable* Table, Name RowName, out TableRowBase OutRow -> Bool", erased(exec_get_row));
    declare_natives(declare, {
                                 {"DoesDataTableRowExist", static_callable,
                                  is_const ? "const DataTable* Table, Name RowName -> Bool"
                                           : "DataTable* Table, Name RowName -> Bool",
                                  [](Call call) {
                                      call.result.set_integer(
                                          find_row(call[0].object(), call[1].name()) != nullptr ? 1 : 0);
                                  }},
                                 {"GetDataTableRowNames", static_callable,
                                  is_const ? "const DataTable* Table, out Array<Name> OutRowNames"
                                           : "DataTable* Table, out Array<Name> OutRowNames",
                                  get_row_names},
                                 {"GetDataTableColumnAsString", static_callable,
                                  "const DataTable* DataTable, Name PropertyName -> Array<Str>", get_column},
                             });
}

} // namespace

void set_project_directory(const std::string& folder) {
    project_folder.value = folder;
}

void declare_assets(Declarer& declare) {
    declare_loading(declare);
    declare_asset_registry(declare);
    declare_tables(declare);
    declare.reopen("SandboxLibrary");
    declare_natives(
        declare,
        {
            {"DeclareAsset", static_callable, "Str Path, Class<Object> Class -> Object*",
             [](Call call) { call.result.set_object(declare_asset(call[0].text(), call[1].type())); }},
            {"DeclareDataTable", static_callable, "Str Path, ScriptStruct* RowStruct -> Object*",
             [](Call call) {
                 call.result.set_object(
                     declare_data_table(call[0].text(), static_cast<UScriptStruct*>(call[1].object())));
             }},
            {"ForgetAsset", static_callable, "Str Path", [](Call call) { forget_asset(call[0].text()); }},
        });
}

void finish_assets() {
    declare_asset("/Game/Sandbox/DT_Items.DT_Items", fill_items, require<UClass>("/Script/Engine.DataTable"));
    // The interface has no functions with bodies here, so its sub-object needs no vtable.
    registry_class()->Interfaces.add(
        {require<UClass>("/Script/AssetRegistry.AssetRegistry"), sizeof(UObject), false});
}

} // namespace sandbox
