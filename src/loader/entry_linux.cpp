// The entry point of libuthunk.so, which is loaded before the game's main().

#include "loader/loader.hpp"

namespace {

[[gnu::constructor]] void on_load() {
    uthunk::loader::start();
}

} // namespace
