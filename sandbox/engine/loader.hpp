#pragma once

namespace sandbox {

struct Schema;

// Makes the packages and types of a schema that has been resolved and laid out. Default objects come later.
void load_schema(Schema& schema);

} // namespace sandbox
