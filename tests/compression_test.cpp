// Compressed inputs and outputs. The end-to-end tests read the gzip output back with another implementation.
#include <bzlib.h>
#include <gtest/gtest.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <string>

#include "support/expect.hpp"
#include "support/orders.hpp"
#include "support/ways.hpp"

namespace saltjoin::test {
namespace {

std::string room_for(const std::string& text) { return std::string(2 * text.size() + 1000, '\0'); }

std::string gzip(std::string text) {
  std::string packed = room_for(text);
  isal_zstream stream;
  isal_deflate_init(&stream);
  stream.gzip_flag = IGZIP_GZIP;
  stream.end_of_stream = 1;
  stream.next_in = reinterpret_cast<std::uint8_t*>(text.data());
  stream.avail_in = static_cast<std::uint32_t>(text.size());
  stream.next_out = reinterpret_cast<std::uint8_t*>(packed.data());
  stream.avail_out = static_cast<std::uint32_t>(packed.size());
  EXPECT_EQ(isal_deflate(&stream), COMP_OK);
  return packed.substr(0, stream.total_out);
}

std::string zstd(std::string text) {
  std::string packed = room_for(text);
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

std::string bzip2(std::string text) {
  std::string packed = room_for(text);
  auto size = static_cast<unsigned>(packed.size());
  EXPECT_EQ(BZ2_bzBuffToBuffCompress(packed.data(), &size, text.data(), static_cast<unsigned>(text.size()), 1, 0, 0),
            BZ_OK);
  return packed.substr(0, size);
}

struct Codec {
  const char* name;
  std::string (*pack)(std::string);
};

constexpr Codec kCodecs[] = {{"gzip", gzip}, {"zstd", zstd}, {"bzip2", bzip2}};

using Compression = WayTest;

TEST_P(Compression, IsKnownByItsFirstBytes) {
  const Orders tables = make_orders(150, 20);
  for (const Codec& codec : kCodecs) {
    write_files({{"orders.csv", codec.pack(tables.orders)}, {"products.csv", codec.pack(tables.products)}});
    EXPECT_TRUE(prints(run(kJoinOrders), tables.joined)) << codec.name;
  }
}

TEST_P(Compression, MembersMayBeEmptyOrEndInsideARow) {
  const Orders tables = write_orders(40, 5);
  for (const Codec& codec : kCodecs) {
    write_file("orders.csv",
               codec.pack(tables.orders.substr(0, 17)) + codec.pack("") + codec.pack(tables.orders.substr(17)));
    EXPECT_TRUE(prints(run(kJoinOrders), tables.joined)) << codec.name;
  }
}

TEST_P(Compression, AFileCutShortIsAnError) {
  const Orders tables = write_orders(40, 5);
  for (const Codec& codec : kCodecs) {
    const std::string first = codec.pack(tables.orders);
    const std::string both = first + codec.pack("o40,p0\n");
    for (const std::size_t size :
         {std::size_t{12}, first.size() / 2, first.size() - 1, first.size() + 5, both.size() - 1}) {
      write_file("orders.csv", both.substr(0, size));
      EXPECT_TRUE(ends_with(run(kJoinOrders + std::string(" --bad-rows skip")), 1, {"orders.csv"}))
          << codec.name << " cut to " << size << " of " << both.size();
    }
  }
}

TEST_P(Compression, AWrongChecksumIsAnError) {
  std::string packed = gzip(write_orders(40, 5).orders);
  packed[packed.size() - 8] ^= 1;
  write_file("orders.csv", packed);
  EXPECT_TRUE(ends_with(run(kJoinOrders), 1, {"orders.csv"}));
}

TEST_P(Compression, PartsMayDifferInTheirCodec) {
  write_files(
      {{"in/0.gz", gzip("1\ta")}, {"in/1", "1\tb"}, {"in/2.zst", zstd("1\tc\n")}, {"in/3.bz2", bzip2("1\td\n")}});
  EXPECT_TRUE(prints(run("aggregate in --group-by 2 --agg count"), "a\t1\nb\t1\nc\t1\nd\t1\n"));
}

TEST_P(Compression, TsvBeforeTheSuffixStillMeansTab) {
  write_file("in.tsv.gz", gzip("a,b\nc,d\n"));
  EXPECT_TRUE(prints(run("aggregate in.tsv.gz --group-by 1 --agg count"), "a,b\t1\nc,d\t1\n"));
}

TEST_P(Compression, BadRowsHaveTheirLine) {
  write_file("orders.csv", zstd(write_orders(120, 5).orders + "short\n"));
  EXPECT_TRUE(ends_with(run(kJoinOrders), 1, {"orders.csv:122:"}));
}

TEST_P(Compression, ZstdOutputHoldsTheResult) {
  const Orders tables = write_orders(150, 20);
  ASSERT_TRUE(prints(run(kJoinOrders + std::string(" -o out.csv.zst")), ""));
  const std::string packed = read_file("out.csv.zst");
  std::string text = room_for(tables.joined);
  text.resize(ZSTD_decompress(text.data(), text.size(), packed.data(), packed.size()));
  EXPECT_TRUE(same_text(text, tables.joined));
}

TEST_P(Compression, GzipOutputCanBeJoinedAgain) {
  const Orders tables = write_orders(150, 20);
  ASSERT_TRUE(prints(run(kJoinOrders + std::string(" -o out.tsv.gz")), ""));
  EXPECT_TRUE(read_file("out.tsv.gz").starts_with("\x1F\x8B"));
  EXPECT_TRUE(prints(run("join out.tsv.gz products.csv --on name --how semi --delimiter a=tab --out-delimiter ,"),
                     tables.joined));
}

INSTANTIATE_TEST_SUITE_P(, Compression, testing::ValuesIn(kWays), testing::PrintToStringParamName());

}  // namespace
}  // namespace saltjoin::test
