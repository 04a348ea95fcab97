# How each system names and links libraries and programs.
#
# Both forms of a library are one object, in which only the names of its header are left global. So none of our own can
# clash with a user's, even in a static link. `link_library` makes that object of archives.
gnu_link_library = $(CC) -r -nostdlib $(partial_ldflags) -Wl,--whole-archive $(1) -Wl,--no-whole-archive \
	-o $@.new && $(OBJCOPY) --wildcard --keep-global-symbol='dshade_*' $@.new $@ && rm $@.new

if WINDOWS
system_flags = -D__USE_MINGW_ANSI_STDIO
shared_suffix = -0.dll
shared_folder = $(bindir)
linking_suffix = .dll.a
install_for_linking = $(INSTALL_DATA) $$name$(linking_suffix) '$(DESTDIR)$(libdir)'
# In a partial link, GNU ld would sort .pdata, the table for unwinding the stack, and leave its relocations behind.
# longjmp would then never end. The final link takes the longer name for the same section.
link_library = $(AM_V_CCLD)$(foreach archive,$^,$(OBJCOPY) --rename-section '.pdata=.pdata$$a' $(archive) $(archive).new &&) \
	$(call gnu_link_library,$(^:=.new)) && rm $(^:=.new)
shared_ldflags = -shared -static-libgcc -Wl,--exclude-libs,ALL,--out-implib,$(@:$(shared_suffix)=$(linking_suffix))
cxx_library = -l:libstdc++.a -l:libwinpthread.a
system_libs = -lm
program_ldflags = -static

# It makes a program's arguments and paths UTF-8.
manifest = src/cli/manifest.o
$(manifest): src/cli/program.manifest
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '1 24 "$<"' | $(WINDRES) --preprocessor=cat -O coff -o $@
CLEANFILES += $(manifest) *$(linking_suffix)
else
install_for_linking = ln -sf $$name$(shared_suffix) '$(DESTDIR)$(libdir)'/$$name$(linking_suffix)
shared_folder = $(libdir)
system_libs = -lm -lpthread
if MACOS
system_flags = -D_DARWIN_C_SOURCE
shared_suffix = .0.dylib
linking_suffix = .dylib
# A pattern would match the names that libdshade-run takes from libdshade too, and ld would then ask for them.
link_library = $(AM_V_CCLD)$(NM) -gjU $^ | grep ^_dshade_ >$@.names && \
	$(CC) -r -nostdlib -Wl,-all_load,-exported_symbols_list,$@.names $^ -o $@ && rm $@.names
shared_ldflags = -dynamiclib -Wl,-install_name,@rpath/$@
trimming_ldflags = -Wl,-dead_strip
beside_ldflags = -Wl,-rpath,@loader_path$(1)
cxx_library = -lc++
else
system_flags = -fno-semantic-interposition
shared_suffix = .so.0
linking_suffix = .so
partial_ldflags = -Wl,--force-group-allocation
link_library = $(AM_V_CCLD)$(call gnu_link_library,$^)
shared_ldflags = -shared -Wl,-soname,$@,--exclude-libs,ALL
trimming_ldflags = -Wl,--gc-sections
beside_ldflags = -Wl,-rpath,'$$ORIGIN$(1)'
cxx_library = -l:libstdc++.a
# Every run would pay to load shared libraries, though text output needs none of them. Sanitizers cannot be static.
program_ldflags = -static-libgcc \
	$(if $(findstring -fsanitize,$(CC) $(CFLAGS) $(LDFLAGS) $(SANITIZER_CFLAGS)),,$(STATIC_LDFLAGS))
endif
endif

EXTRA_DIST += src/cli/program.manifest
