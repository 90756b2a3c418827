#pragma once

// All that a native mod includes. It links to nothing.

#include "uthunk/type_builders.hpp"

#ifdef _WIN32
#define UTHUNK_EXPORT extern "C" __declspec(dllexport)
#else
#define UTHUNK_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace uthunk::detail {

inline const char* run_mod_entry(void (*entry)()) noexcept {
    try {
        entry();
        return nullptr;
    } catch (const std::exception& error) {
        const auto message = std::make_shared<std::string>(error.what());
        keep_for_good(message);
        return message->c_str();
    } catch (...) {
        return "it threw something that is not a std::exception";
    }
}

} // namespace uthunk::detail

/// `UTHUNK_MOD() { ... }` runs on the game thread when the mod loads. If it throws, the mod is unloaded.
#define UTHUNK_MOD()                                                                                         \
    static void uthunk_mod_main();                                                                           \
    UTHUNK_EXPORT std::uint32_t uthunk_mod_abi_version() {                                                   \
        return UTHUNK_ABI_VERSION;                                                                           \
    }                                                                                                        \
    UTHUNK_EXPORT const char* uthunk_mod_load(const uthunk_api* api) {                                       \
        ::uthunk::detail::api_table = api;                                                                   \
        return ::uthunk::detail::run_mod_entry(uthunk_mod_main);                                             \
    }                                                                                                        \
    static void uthunk_mod_main()

/// `UTHUNK_MOD_UNLOAD() { ... }` is optional, and runs before the mod's hooks and bodies are taken away.
#define UTHUNK_MOD_UNLOAD()                                                                                  \
    static void uthunk_mod_exit();                                                                           \
    UTHUNK_EXPORT void uthunk_mod_unload() {                                                                 \
        if (const char* failure = ::uthunk::detail::run_mod_entry(uthunk_mod_exit)) {                        \
            ::uthunk::detail::api().log(&::uthunk::detail::api(), UTHUNK_ERROR, failure);                    \
        }                                                                                                    \
    }                                                                                                        \
    static void uthunk_mod_exit()
