// A property's value as a dump states it. It is a view into the dump's JSON, which the schema keeps.
#pragma once

#include <cstdint>
#include <string_view>

namespace sandbox {

// Asked for what it is not, a value is empty or zero.
class DumpValue {
public:
    DumpValue() = default;
    explicit DumpValue(const void* json) : json_(json) {}

    [[nodiscard]] bool is_text() const;
    [[nodiscard]] bool is_number() const; // True and false count as 1 and 0.
    [[nodiscard]] bool is_list() const;
    [[nodiscard]] bool is_record() const;

    [[nodiscard]] std::string_view text() const;
    [[nodiscard]] double real() const;
    [[nodiscard]] std::int64_t integer() const;

    // Of a list's items or a record's members.
    [[nodiscard]] int count() const;
    [[nodiscard]] DumpValue operator[](int index) const;
    [[nodiscard]] std::string_view key(int index) const;

private:
    const void* json_ = nullptr;
};

} // namespace sandbox
