#!/bin/sh
set -eu

# Compiled here, since an emulated CPU would take a minute.
cat >/opt/Fetch.java <<'JAVA'
import java.net.URI;
import java.net.http.*;

public class Fetch {
    public static void main(String[] arguments) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(arguments[0])).build();
        var reply = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
        System.out.println(reply.version() + " " + reply.body());
    }
}
JAVA
javac /opt/Fetch.java
