#include "mods/source.hpp"

#include "os/log.hpp"
#include "os/system.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace uthunk::mods {
namespace {

constexpr std::size_t max_source_size = std::size_t{256} << 20;

std::string read_file(const std::filesystem::path& file) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(os::open_file(file), std::fclose);
    std::string bytes;
    std::array<char, 16384> chunk{};
    while (stream && std::feof(stream.get()) == 0 && std::ferror(stream.get()) == 0) {
        bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), stream.get()));
        if (bytes.size() > max_source_size) {
            fail("{}: it is larger than {} MB, the limit for a script", file.string(), max_source_size >> 20);
        }
    }
    if (!stream || std::ferror(stream.get()) != 0) {
        fail("{}: {}", file.string(), std::strerror(errno));
    }
    return bytes;
}

} // namespace

std::string read_source(const std::filesystem::path& file) {
    std::string text = read_file(file);
    if (text.starts_with("\x1BLua") || text.starts_with("\x1BLJ")) {
        fail("{}: it is compiled Lua, and only source text is run", file.string());
    }
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2) {
        fail("{}: it is saved as UTF-16 or UTF-32; save it as UTF-8", file.string());
    }
    if (text.starts_with("\xEF\xBB\xBF")) {
        text.erase(0, 3);
    }
    if (text.starts_with('#')) {
        text.erase(0, text.find_first_of("\r\n"));
    }
    return text;
}

} // namespace uthunk::mods
