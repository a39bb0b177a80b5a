module com.example {
    requires dev.oriel;
}
