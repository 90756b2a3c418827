#pragma once

#include "tools/control/protocol.hpp"

namespace uthunk::cli {

// A new temporary folder that only this user can enter. It goes with all that is in it.
class PrivateFolder {
public:
    PrivateFolder() {
        std::filesystem::create_directory(path);
        std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    }
    PrivateFolder(const PrivateFolder&) = delete;
    PrivateFolder& operator=(const PrivateFolder&) = delete;
    ~PrivateFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    const std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("uthunk-" + control::random_token());
};

} // namespace uthunk::cli
