/* std::begin, end and size, shared by <algorithm> and <array>. */
#ifndef __HLS_BITS_RANGE_H
#define __HLS_BITS_RANGE_H

#include <cstddef>

namespace std {

template <class _T, size_t _N> constexpr _T *begin(_T (&__a)[_N]) { return __a; }
template <class _T, size_t _N> constexpr _T *end(_T (&__a)[_N]) { return __a + _N; }
template <class _T, size_t _N> constexpr size_t size(const _T (&)[_N]) { return _N; }
template <class _C> constexpr auto begin(_C &__c) -> decltype(__c.begin()) { return __c.begin(); }
template <class _C> constexpr auto end(_C &__c) -> decltype(__c.end()) { return __c.end(); }
template <class _C> constexpr auto size(const _C &__c) -> decltype(__c.size()) { return __c.size(); }

}

#endif
