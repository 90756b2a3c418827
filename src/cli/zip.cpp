#include "cli/zip.hpp"

#include "base/log.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <ctime>

namespace uthunk::cli {
namespace {

std::string little_endian(std::size_t number, int size) {
    std::string bytes;
    for (int index = 0; index < size; ++index) {
        bytes += static_cast<char>(number >> (8 * index));
    }
    return bytes;
}

// A zlib stream is a deflate stream between a header and a checksum.
std::string deflated(std::string_view bytes) {
    constexpr std::size_t header = 2;
    constexpr std::size_t checksum = 4;
    uLongf size = compressBound(static_cast<uLong>(bytes.size()));
    std::string packed(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                 static_cast<uLong>(bytes.size())) != Z_OK) {
        fail("could not compress {} bytes", bytes.size());
    }
    return packed.substr(header, size - header - checksum);
}

std::size_t dos_time(std::int64_t seconds) {
    constexpr std::int64_t in_1980 = 315'619'200;
    constexpr std::int64_t in_2100 = 4'102'444'800;
    const std::time_t when = std::clamp(seconds, in_1980, in_2100);
    const std::tm& at =
        *std::localtime(&when); // NOLINT(concurrency-mt-unsafe): the command has one thread here
    return static_cast<std::uint32_t>(at.tm_year - 80) << 25 |
           static_cast<std::uint32_t>((at.tm_mon + 1) << 21 | at.tm_mday << 16 | at.tm_hour << 11 |
                                      at.tm_min << 5 | at.tm_sec / 2);
}

} // namespace

void Zip::add(std::string_view name, std::string_view bytes, std::int64_t seconds_since_1970) {
    constexpr std::size_t version = 20;
    constexpr std::size_t on_unix = 3 << 8;
    constexpr std::size_t name_is_utf8 = 1 << 11;
    constexpr std::size_t readable_file = std::size_t{0100644} << 16;
    if (++count_ >= UINT16_MAX || entries_.size() + bytes.size() > max_size) {
        fail("a zip takes up to {} files and 2 GB, and {} is past that", UINT16_MAX - 1, name);
    }
    const std::string packed = deflated(bytes);
    const std::string fields =
        little_endian(version, 2) + little_endian(name_is_utf8, 2) + little_endian(Z_DEFLATED, 2) +
        little_endian(dos_time(seconds_since_1970), 4) +
        little_endian(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), 4) +
        little_endian(packed.size(), 4) + little_endian(bytes.size(), 4) + little_endian(name.size(), 2) +
        little_endian(0, 2);
    directory_ += "PK\1\2" + little_endian(on_unix | version, 2) + fields + little_endian(0, 6) +
                  little_endian(readable_file, 4) + little_endian(entries_.size(), 4) + std::string(name);
    entries_ += "PK\3\4" + fields + std::string(name) + packed;
}

std::string Zip::finish() const {
    return entries_ + directory_ + "PK\5\6" + little_endian(0, 4) + little_endian(count_, 2) +
           little_endian(count_, 2) + little_endian(directory_.size(), 4) +
           little_endian(entries_.size(), 4) + little_endian(0, 2);
}

} // namespace uthunk::cli
