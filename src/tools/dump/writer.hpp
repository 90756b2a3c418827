#pragma once

#include "engine/reflection.hpp"
#include "tools/dump/flag_names.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

namespace uthunk::dump {

// As jmap has it: a colon before each name below the package's own objects.
std::string path_of(engine::Object object);

inline bool is_ue3() {
    return engine::layout().major == 3;
}

// Each function but the first adds a member to the object that is open.
class Writer : public rapidjson::Writer<rapidjson::StringBuffer> {
public:
    using rapidjson::Writer<rapidjson::StringBuffer>::Writer;

    void value(std::string_view text);

    void text(const char* key, std::string_view text);
    void number(const char* key, std::int64_t number);
    void hex(const char* key, std::uint64_t number);
    void address(const char* key, const void* address);
    void reference(const char* key, engine::Object object);
    void flags(const char* key, FlagSet set, std::uint64_t flags);
    void properties(engine::Struct type);

private:
    void property(engine::Property property);
    void nested(const char* key, engine::Property part);
    void class_reference(const char* key, engine::Property property, int offset);
    void details(engine::Property property);
};

} // namespace uthunk::dump
