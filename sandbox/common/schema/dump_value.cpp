#include "common/schema/dump_value.hpp"

#include <cmath>
#include <rapidjson/document.h>

namespace sandbox {
namespace {

const rapidjson::Value& json_at(const void* address) {
    static const rapidjson::Value null;
    return address != nullptr ? *static_cast<const rapidjson::Value*>(address) : null;
}

} // namespace

bool DumpValue::is_text() const {
    return json_at(json_).IsString();
}

bool DumpValue::is_number() const {
    return json_at(json_).IsNumber() || json_at(json_).IsBool();
}

bool DumpValue::is_list() const {
    return json_at(json_).IsArray();
}

bool DumpValue::is_record() const {
    return json_at(json_).IsObject();
}

std::string_view DumpValue::text() const {
    const rapidjson::Value& json = json_at(json_);
    return is_text() ? std::string_view(json.GetString(), json.GetStringLength()) : "";
}

double DumpValue::real() const {
    const rapidjson::Value& json = json_at(json_);
    return json.IsNumber() ? json.GetDouble() : json.IsTrue() ? 1 : 0;
}

std::int64_t DumpValue::integer() const {
    const rapidjson::Value& json = json_at(json_);
    if (json.IsUint64()) {
        return static_cast<std::int64_t>(json.GetUint64());
    }
    return json.IsInt64()              ? json.GetInt64()
           : std::abs(real()) < 0x1p63 ? static_cast<std::int64_t>(real())
                                       : 0;
}

int DumpValue::count() const {
    const rapidjson::Value& json = json_at(json_);
    return static_cast<int>(is_list() ? json.Size() : is_record() ? json.MemberCount() : 0);
}

DumpValue DumpValue::operator[](int index) const {
    if (index >= count()) {
        return {};
    }
    const rapidjson::Value& json = json_at(json_);
    return DumpValue(is_list() ? json.Begin() + index : &json.MemberBegin()[index].value);
}

std::string_view DumpValue::key(int index) const {
    return is_record() ? DumpValue(&json_at(json_).MemberBegin()[index].name).text() : "";
}

} // namespace sandbox
