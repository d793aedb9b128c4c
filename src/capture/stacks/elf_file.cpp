#include "capture/stacks/elf_file.hpp"

#include <dwarf.h>
#include <gelf.h>

namespace warpglass::stacks {
namespace {

void for_each_section(Elf* elf, FunctionRef<void(Elf_Scn*, const GElf_Shdr&)> visit) {
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) != nullptr) visit(section, header);
  }
}

// The start of .eh_frame_hdr, in the encodings that every linker writes.
struct FunctionIndex {
  std::uint8_t version;
  std::uint8_t pointer_encoding;
  std::uint8_t count_encoding;
  std::uint8_t entry_encoding;
  std::int32_t tables;
  std::uint32_t count;

  bool is_usual() const {
    return version == 1 && (pointer_encoding & 7) == DW_EH_PE_udata4 && count_encoding == DW_EH_PE_udata4 &&
           entry_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4);
  }
};

}  // namespace

std::optional<ElfFile> ElfFile::open(int descriptor) {
  static const bool is_ready = elf_version(EV_CURRENT) != EV_NONE;
  if (!is_ready) return std::nullopt;
  ElfFile file{elf_begin(descriptor, ELF_C_READ_MMAP, nullptr)};
  if (gelf_getclass(file.get()) != ELFCLASS64 || elf_cntl(file.get(), ELF_C_FDREAD) != 0) return std::nullopt;
  return file;
}

std::span<const Elf64_Phdr> ElfFile::segments() const {
  std::size_t count = 0;
  const Elf64_Phdr* first = elf64_getphdr(get());
  if (first == nullptr || elf_getphdrnum(get(), &count) != 0) return {};
  return {first, count};
}

void ElfFile::for_each_symbol(FunctionRef<void(const ElfSymbol&)> visit) const {
  for_each_section(get(), [&](Elf_Scn* section, const GElf_Shdr& header) {
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) return;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
      const char* name = symbol.st_shndx == SHN_UNDEF ? nullptr : elf_strptr(get(), header.sh_link, symbol.st_name);
      if (name != nullptr) visit({name, symbol.st_value, symbol.st_size, GELF_ST_TYPE(symbol.st_info) == STT_FUNC});
    }
  });
}

std::optional<Address> ElfFile::address_of_code(std::uint64_t offset, std::uint64_t size) const {
  for (const Elf64_Phdr& segment : segments()) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    if (offset < segment.p_offset + segment.p_filesz && offset + size > segment.p_offset) {
      return segment.p_vaddr - segment.p_offset + offset;
    }
  }
  return std::nullopt;
}

std::string_view ElfFile::bytes_at(Address address) const {
  std::size_t size = 0;
  const char* start = elf_rawfile(get(), &size);
  for (const Elf64_Phdr& segment : segments()) {
    const std::uint64_t within = address - segment.p_vaddr;
    if (segment.p_type == PT_LOAD && within < segment.p_filesz && segment.p_offset + within < size) {
      return std::string_view{start, size}.substr(segment.p_offset + within, segment.p_filesz - within);
    }
  }
  return {};
}

std::optional<Address> ElfFile::start_of_function(Address address) const {
  std::optional<Address> found;
  for (const Elf64_Phdr& segment : segments()) {
    if (segment.p_type != PT_GNU_EH_FRAME) continue;
    const std::string_view bytes = bytes_at(segment.p_vaddr);
    const auto index = value_in<FunctionIndex>(bytes, 0);
    if (!index || !index->is_usual()) continue;
    for (std::size_t low = 0, high = index->count; low < high;) {
      const std::size_t middle = (low + high) / 2;
      const auto offset = value_in<std::int32_t>(bytes, sizeof(FunctionIndex) + middle * 2 * sizeof(std::int32_t));
      if (offset && segment.p_vaddr + *offset <= address) {
        found = segment.p_vaddr + *offset;
        low = middle + 1;
      } else {
        high = middle;
      }
    }
  }
  return found;
}

std::uint64_t ElfFile::compressed_bytes() const {
  std::uint64_t total = 0;
  for_each_section(get(), [&](Elf_Scn* section, const GElf_Shdr& header) {
    GElf_Chdr packing;
    if ((header.sh_flags & SHF_COMPRESSED) != 0 && gelf_getchdr(section, &packing) != nullptr) total += packing.ch_size;
  });
  return total;
}

}  // namespace warpglass::stacks
