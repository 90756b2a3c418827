#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace uthunk::cli {

// A zip file in memory, without the extensions for over 65,535 files or 2 GB.
class Zip {
public:
    // `name` is UTF-8, with '/' between its parts. Throws past those limits.
    void add(std::string_view name, std::string_view bytes, std::int64_t seconds_since_1970);
    [[nodiscard]] std::string finish() const;

    static constexpr std::size_t max_size = INT32_MAX;

private:
    std::string entries_;
    std::string directory_;
    std::uint32_t count_ = 0;
};

} // namespace uthunk::cli
