/* What a game may do about faults. The crash test loads it into the sandbox: on Linux before uthunk has
   attached, and on Windows after. */
#include <stdio.h>
#include <stdlib.h>

static char* page;
static volatile int recovers;

#ifdef _WIN32
#include <windows.h>

static LONG WINAPI last_filter(EXCEPTION_POINTERS* exception) {
    (void)exception;
    if (getenv("HANDLER_FAULTS") != NULL) {
        IsBadReadPtr(page, 1);
    }
    puts("the game's handler has run");
    fflush(stdout);
    TerminateProcess(GetCurrentProcess(), 77);
    return EXCEPTION_EXECUTE_HANDLER;
}

__attribute__((constructor)) static void install(void) {
    if (getenv("HANDLER_ABSENT") == NULL) {
        SetUnhandledExceptionFilter(last_filter);
    }
    page = VirtualAlloc(NULL, 4096, MEM_RESERVE, PAGE_NOACCESS);
}

/* The system catches this fault in a frame of its own. */
int fault_and_recover(void) {
    recovers = 1;
    return IsBadReadPtr(page, 1);
}

void raise_exception(int code) {
    RaiseException(code, 0, 0, NULL);
}

static DWORD WINAPI crash(void* pointer) {
    return *(volatile DWORD*)pointer;
}

void crash_on_worker(void) {
    WaitForSingleObject(CreateThread(NULL, 0, crash, page, 0, NULL), INFINITE);
}
#else
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static sigjmp_buf way_out;

static void on_fault(int number, siginfo_t* info, void* context) {
    (void)number, (void)context;
    if (recovers == 1 && info->si_addr == page) {
        mprotect(page, 4096, PROT_READ);
        return;
    }
    if (recovers == 2) {
        siglongjmp(way_out, 1);
    }
    puts("the game's handler has run");
    fflush(stdout);
    getenv("HANDLER_ABORTS") != NULL ? abort() : _exit(77);
}

__attribute__((constructor)) static void install(void) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Once by mending the cause, and once by jumping out of the handler. */
int fault_and_recover(void) {
    recovers = 1;
    const int mended = *(volatile char*)page == 0;
    mprotect(page, 4096, PROT_NONE);
    recovers = 2;
    if (sigsetjmp(way_out, 1) == 0) {
        return *(volatile char*)page;
    }
    recovers = 0;
    return mended;
}

static void* crash(void* pointer) {
    return *(void* volatile*)pointer;
}

void crash_on_worker(void) {
    pthread_t worker;
    pthread_create(&worker, NULL, crash, page);
    pthread_join(worker, NULL);
}
#endif

void trap(void) {
    __asm__ volatile("int3");
}

void poke(int* volatile pointer) {
    *pointer = 1;
}

int recurse(int depth) {
    volatile char room[512] = {0};
    return depth < 0 ? 0 : recurse(depth + 1) + room[depth % 512];
}
