#include "api/native_mod.hpp"

#include "api/table.hpp"
#include "os/library.hpp"
#include "os/native_stack.hpp"
#include "os/system.hpp"

#include <array>
#include <fstream>
#include <random>

namespace uthunk::api {
namespace {

namespace fs = std::filesystem;

constexpr std::u8string_view folder_prefix = u8"uthunk-mod-";

// Windows keeps a loaded file in place, so a later run clears it away.
void remove_old_copies(const fs::path& temporary) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(temporary, ignored)) {
        const auto age = fs::file_time_type::clock::now() - entry.last_write_time(ignored);
        if (entry.path().filename().u8string().starts_with(folder_prefix) && age > std::chrono::hours(1)) {
            fs::remove(entry.path() / "main.dll", ignored);
            fs::remove(entry.path(), ignored);
        }
    }
}

// Linux maps a file that a linker has not finished, and then faults on it. The table of sections comes last.
void require_whole(const fs::path& file) {
    std::array<char, 64> header{};
    std::ifstream(file, std::ios::binary).read(header.data(), header.size());
    const auto sections = std::uint64_t{engine::load<std::uint16_t>(header.data(), 0x3A)} *
                          engine::load<std::uint16_t>(header.data(), 0x3C);
    if (std::string_view(header.data(), 4) == "\177ELF" &&
        engine::load<std::uint64_t>(header.data(), 0x28) + sections > fs::file_size(file)) {
        fail("the file is cut short");
    }
}

void* load_copy(const fs::path& file) {
    const fs::path temporary = fs::temp_directory_path();
    if (os::is_windows) {
        remove_old_copies(temporary);
    }
    std::random_device random;
    fs::path folder;
    do {
        folder = temporary / folder_prefix;
        folder += fmt::format("{:08x}{:08x}", random(), random());
    } while (!fs::create_directory(folder));
    const auto remove = [](const fs::path* path) {
        std::error_code ignored;
        fs::remove_all(*path, ignored);
    };
    const std::unique_ptr<const fs::path, decltype(remove)> removal(&folder);
    fs::permissions(folder, fs::perms::owner_all);
    fs::copy_file(file, folder / file.filename());
    require_whole(folder / file.filename());
    const std::u8string copy = (folder / file.filename()).u8string();
    return os::load_library({copy.begin(), copy.end()}, false);
}

std::map<std::uintptr_t, std::string>& mods_by_module() {
    static auto& names = *new std::map<std::uintptr_t, std::string>;
    return names;
}

template <class Function>
Function find_export(void* library, const char* name) {
    try {
        return reinterpret_cast<Function>(os::find_symbol(library, name));
    } catch (const Error&) {
        return nullptr;
    }
}

} // namespace

std::function<void()> load_native_mod(const fs::path& file, std::string name, Client::Printer print) {
    void* library = load_copy(file);
    const auto version = find_export<uthunk_mod_abi_version_type>(library, "uthunk_mod_abi_version");
    const auto load = find_export<uthunk_mod_load_type>(library, "uthunk_mod_load");
    const auto unload = find_export<uthunk_mod_unload_type>(library, "uthunk_mod_unload");
    if (version == nullptr || load == nullptr) {
        fail("it is no uthunk mod, since it lacks what UTHUNK_MOD() exports");
    }
    if (version() != UTHUNK_ABI_VERSION) {
        fail("it was built for version {} of uthunk's ABI, and this is version {}", version(),
             UTHUNK_ABI_VERSION);
    }
    mods_by_module()[os::place_in_module(reinterpret_cast<std::uintptr_t>(load)).base] = name;
    Client& client = Client::make(std::move(name), std::move(print));
    if (const char* failure = load(&client)) {
        const std::string message = failure;
        client.release();
        fail("{}", message);
    }
    return [&client, unload] {
        if (unload != nullptr) {
            unload();
        }
        client.release();
    };
}

std::string_view native_mod_at(std::uintptr_t module) {
    const auto found = mods_by_module().find(module);
    return found != mods_by_module().end() ? std::string_view(found->second) : "";
}

} // namespace uthunk::api
