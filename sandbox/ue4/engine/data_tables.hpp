// A data table's rows are blocks of GMalloc in a TMap<FName, uint8*>, which follows RowStruct and is not
// reflected. Each function takes any object or null, and finds no rows in what is no table.
#pragma once

#include "ue4/engine/object.hpp"

#include <vector>

namespace sandbox {

struct Row {
    FName name;
    Bytes value;
};

void find_row_map(); // Once the types are loaded, and before there is a table.
void construct_data_table(const FObjectInitializer& initializer);

UScriptStruct* row_struct_of(const UObject* table);
std::vector<Row> rows_of(const UObject* table);
Bytes find_row(const UObject* table, FName name); // By its hash.
Bytes add_row(UObject* table, FName name);        // Or the one that is there. Null without a RowStruct.
void free_rows(UObject* table);

} // namespace sandbox
