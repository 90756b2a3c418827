#include "ue4/engine/data_tables.hpp"

#include "ue4/engine/place.hpp"
#include "ue4/engine/reflection.hpp"

namespace sandbox {
namespace {

const UClass* table_class; // Null if a dump leaves no room for the map.
int row_struct_offset;

// It has the shape of a map of functions.
FunctionMap* row_map(const UObject* table) {
    return table != nullptr && table_class != nullptr && table->ClassPrivate->is_child_of(table_class)
               ? at<FunctionMap>(table, row_struct_offset + 8)
               : nullptr;
}

} // namespace

void find_row_map() {
    const auto* type = require<UClass>("/Script/Engine.DataTable");
    const FProperty* row_struct = member_of_kind(type, "RowStruct", Kind::Object);
    row_struct_offset = row_struct != nullptr ? row_struct->Offset_Internal : type->PropertiesSize;
    const int end = row_struct_offset + 8 + int{sizeof(FunctionMap)};
    bool has_room = end <= type->PropertiesSize;
    for (const FProperty* member = type->PropertyLink; member != nullptr; member = member->PropertyLinkNext) {
        has_room =
            has_room && (member->Offset_Internal <= row_struct_offset || member->Offset_Internal >= end);
    }
    table_class = has_room ? type : nullptr;
}

void construct_data_table(const FObjectInitializer& initializer) {
    construct_object(initializer);
    if (FunctionMap* map = row_map(initializer.Obj)) {
        new (map) FunctionMap;
    }
}

UScriptStruct* row_struct_of(const UObject* table) {
    return row_map(table) != nullptr ? *at<UScriptStruct*>(table, row_struct_offset) : nullptr;
}

std::vector<Row> rows_of(const UObject* table) {
    std::vector<Row> rows;
    const FunctionMap* map = row_struct_of(table) != nullptr ? row_map(table) : nullptr;
    for (int i = 0; map != nullptr && i < map->Slots.Num; ++i) {
        if (map->is_used(i)) {
            const FunctionMap::Element& element = static_cast<FunctionMap::Element*>(map->Slots.Data)[i];
            rows.push_back({element.Key, reinterpret_cast<Bytes>(element.Value)});
        }
    }
    return rows;
}

Bytes find_row(const UObject* table, FName name) {
    const FunctionMap::Element* element =
        row_struct_of(table) != nullptr ? row_map(table)->find(name) : nullptr;
    return element != nullptr ? reinterpret_cast<Bytes>(element->Value) : nullptr;
}

Bytes add_row(UObject* table, FName name) {
    const UScriptStruct* type = row_struct_of(table);
    if (type != nullptr && find_row(table, name) == nullptr) {
        void* row = FMemory::Malloc(to_size(std::max(type->PropertiesSize, 1)),
                                    static_cast<std::uint32_t>(type->MinAlignment));
        initialize_struct(type, row, 1);
        row_map(table)->add(name, static_cast<UFunction*>(row));
    }
    return find_row(table, name);
}

void free_rows(UObject* table) {
    if (FunctionMap* map = row_map(table)) {
        for (const Row& row : rows_of(table)) {
            destroy_struct(row_struct_of(table), row.value, 1);
            FMemory::Free(row.value);
        }
        map->release();
    }
}

} // namespace sandbox
